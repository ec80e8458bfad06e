package dev.silt.internal.statement;

import dev.silt.DeltaTable;
import dev.silt.Optimize;
import dev.silt.OptimizeResult;
import dev.silt.Repair;
import dev.silt.Restore;
import dev.silt.RestoreResult;
import dev.silt.Rows;
import dev.silt.Vacuum;
import dev.silt.VacuumResult;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.dialect.StatementParser.OptimizeContext;
import dev.silt.internal.dialect.StatementParser.ReorgContext;
import dev.silt.internal.dialect.StatementParser.RepairContext;
import dev.silt.internal.dialect.StatementParser.RestoreContext;
import dev.silt.internal.dialect.StatementParser.VacuumContext;
import dev.silt.internal.dialect.StatementParser.WhereContext;
import dev.silt.internal.expr.Text;
import dev.silt.internal.query.AsOf;
import dev.silt.internal.query.Trees;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Names;
import dev.silt.types.Primitive;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** OPTIMIZE, REORG, VACUUM, RESTORE and FSCK. */
public final class UpkeepStatements extends Statements {
  private static final String RETENTION_CHECK =
      "spark.databricks.delta.retentionDurationCheck.enabled";

  UpkeepStatements(Run run) {
    super(run);
  }

  @Override
  public Rows visitOptimize(OptimizeContext statement) {
    Optimize optimize = run.open(statement.table()).optimize();
    optimize.zOrderBy(
        (statement.names() == null ? statement.qualifiedName() : statement.names().qualifiedName())
            .stream().map(Trees::path).toArray(String[]::new));
    return execute(statement.full == null ? optimize : optimize.full(), statement.where());
  }

  @Override
  public Rows visitReorg(ReorgContext statement) {
    return execute(run.open(statement.table()).optimize().purge(), statement.where());
  }

  private Rows execute(Optimize optimize, @Nullable WhereContext where) {
    OptimizeResult result =
        (where == null ? optimize : run.pass(where.expression(), optimize::where))
            .onProgress(run.listener())
            .execute();
    return Run.row(
        "version BIGINT, num_files_added BIGINT, num_files_removed BIGINT, bytes_added BIGINT, bytes_removed BIGINT",
        result.version(),
        result.filesAdded(),
        result.filesRemoved(),
        result.bytesAdded(),
        result.bytesRemoved());
  }

  @Override
  public Rows visitVacuum(VacuumContext statement) {
    DeltaTable table = run.open(statement.table());
    Vacuum vacuum = table.vacuum().onProgress(run.listener());
    if (statement.NUMBER() != null) {
      if (!Names.lower(statement.unit.getText()).matches("hours?")) {
        throw new InvalidExpressionException(
            "RETAIN takes hours, not " + statement.unit.getText() + ". Write RETAIN 168 HOURS.");
      }
      Duration period =
          Duration.ofSeconds(
              Math.round(
                  (Double) Text.parse(statement.NUMBER().getText(), Primitive.DOUBLE) * 3600));
      Duration standard = table.log().snapshot().layout().get(TableProperty.FILE_RETENTION);
      if (period.compareTo(standard) < 0
          && !"false".equalsIgnoreCase(run.settings().get(RETENTION_CHECK))) {
        throw new InvalidOperationException(
                "A retention of %s hours is shorter than the table's %s, and could delete files that readers still need. Retain more, or SET %s = false."
                    .formatted(statement.NUMBER().getText(), standard.toHours(), RETENTION_CHECK))
            .about(table.location());
      }
      vacuum.retain(period).allowShortRetention();
    }
    if (statement.others != null) {
      vacuum.includeOtherFiles();
    }
    boolean dryRun = statement.dryRun() != null;
    return rows((dryRun ? vacuum.dryRun() : vacuum).execute(), dryRun);
  }

  /** A VACUUM's result as SQL gives it. That of a dry run lists only what would be deleted. */
  public static Rows rows(VacuumResult result, boolean dryRun) {
    return dryRun
        ? paths(result.files())
        : Run.row(
            "num_files_deleted BIGINT, bytes_freed BIGINT, other_files ARRAY<STRING>",
            result.filesDeleted(),
            result.bytesFreed(),
            result.otherFiles());
  }

  @Override
  public Rows visitRestore(RestoreContext statement) {
    Restore restore = run.open(statement.table()).restore();
    RestoreResult result =
        AsOf.of(statement.asOf(), run.statement())
            .choose(restore::toVersion, restore::toTimestamp)
            .execute();
    return Run.row(
        "version BIGINT, num_restored_files BIGINT, num_removed_files BIGINT",
        result.version(),
        result.filesRestored(),
        result.filesRemoved());
  }

  @Override
  public Rows visitRepair(RepairContext statement) {
    Repair repair = run.open(statement.table()).repair();
    return paths((statement.dryRun() == null ? repair : repair.dryRun()).execute().files());
  }

  private static Rows paths(List<String> files) {
    return Run.table("path STRING", files.stream().map(List::of).toList());
  }
}
