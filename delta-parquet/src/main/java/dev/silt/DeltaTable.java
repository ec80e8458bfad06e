package dev.silt;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.AmbiguousMergeException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.TableNotFoundException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Names;
import dev.silt.internal.write.RowRules;
import dev.silt.log.Commit;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Delta table. Each operation is a builder that starts here; nothing happens before its {@code
 * execute()}. An operation commits whole or not at all, and sees all earlier commits by any writer.
 *
 * <p>A table is thread-safe and holds nothing that needs closing. Failures are {@link
 * dev.silt.errors.DeltaException}s.
 */
public final class DeltaTable {
  private final DeltaLog log;

  DeltaTable(DeltaLog log) {
    this.log = log;
  }

  /**
   * Opens the table at a path or URI.
   *
   * @throws TableNotFoundException if there is none
   * @throws UnsupportedFeatureException if reading it needs a feature that Silt lacks
   */
  public static DeltaTable open(String location) {
    return open(location, SiltConfig.defaults());
  }

  /** As {@link #open(String)}. */
  public static DeltaTable open(Path location) {
    return open(location.toString());
  }

  /** As {@link #open(String)}. */
  public static DeltaTable open(URI location) {
    return open(Locations.of(location));
  }

  /** As {@link #open(String)}, with settings other than {@link SiltConfig#defaults()}. */
  public static DeltaTable open(String location, SiltConfig config) {
    DeltaLog log = DeltaLog.at(location, config);
    log.snapshot();
    return new DeltaTable(log);
  }

  /** Whether there is a table at a path or URI. */
  public static boolean exists(String location) {
    return DeltaLog.at(location).findSnapshot().isPresent();
  }

  /** Starts creating a table at a path or URI. */
  public static Create create(String location) {
    return create(location, SiltConfig.defaults());
  }

  /** As {@link #create(String)}. */
  public static Create create(Path location) {
    return create(location.toString());
  }

  /** As {@link #create(String)}. */
  public static Create create(URI location) {
    return create(Locations.of(location));
  }

  /** As {@link #create(String)}, with other settings than the defaults. */
  public static Create create(String location, SiltConfig config) {
    return new Create(DeltaLog.at(location, config));
  }

  /** Starts making a folder of Parquet files into a table, in place. */
  public static Convert convert(String location) {
    return convert(location, SiltConfig.defaults());
  }

  /** As {@link #convert(String)}, with other settings than the defaults. */
  public static Convert convert(String location, SiltConfig config) {
    return new Convert(DeltaLog.at(location, config));
  }

  /** The table's folder, as an absolute path or a URI. */
  public String location() {
    return log.location();
  }

  /** The newest version. */
  public long version() {
    return log.snapshot().version();
  }

  /** The columns of the newest version. */
  public StructType schema() {
    return log.snapshot().schema();
  }

  /** Describes the newest version, from its log alone. */
  public TableDetail detail() {
    return Failures.about(location(), () -> TableDetail.of(log.snapshot()));
  }

  /** All commits that the log still has, newest first. */
  public List<Commit> history() {
    return history(Integer.MAX_VALUE);
  }

  /** The newest commits, up to a number. Only those are read. */
  public List<Commit> history(int limit) {
    return log.history(limit);
  }

  /** The last version that an application passed to {@code idempotent}, if any. */
  public OptionalLong appVersion(String appId) {
    return log.snapshot().appVersion(appId);
  }

  /** The transaction log, for work on files and snapshots. */
  public DeltaLog log() {
    return log;
  }

  /** All rows of the newest version, until narrowed. */
  public Scan scan() {
    return new Scan(log);
  }

  /** The change data feed. */
  public Changes changes() {
    return new Changes(log);
  }

  /** Reads the rows that are added to the table, a bounded portion at a time. */
  public Follower follow() {
    return new Follower(log);
  }

  /** Starts an append whose files other processes write. */
  public DistributedAppend distributedAppend() {
    return new DistributedAppend(log);
  }

  /** Adds rows. */
  public Append append(Rows rows) {
    return new Append(log, rows);
  }

  /** Replaces all rows, or some, by the given ones. */
  public Overwrite overwrite(Rows rows) {
    return new Overwrite(log, rows);
  }

  /** Takes records one by one, and appends them when told to. */
  public <T extends Record> TableWriter<T> writer(Class<T> type) {
    return TableWriter.ofRecords(log, type);
  }

  /** Takes rows as maps by column name one by one, and appends them when told to. */
  public TableWriter<Map<String, ?>> writer() {
    return TableWriter.ofMaps(log);
  }

  /** Deletes all rows, or some. */
  public Delete delete() {
    return new Delete(log);
  }

  /** Changes all rows, or some. */
  public Update update() {
    return new Update(log);
  }

  /** Starts a MERGE. In all its SQL the table is {@code t} and the source {@code s}. */
  public Merge merge(Rows source, String condition, @Nullable Object... parameters) {
    return new Merge(log, source, SqlText.of(condition, parameters), false);
  }

  /**
   * Replaces the rows that have the keys of source rows, and inserts the other source rows. A NULL
   * key equals a NULL key. Two source rows with one key are an {@link AmbiguousMergeException}.
   */
  public Merge upsert(Rows source, String... keys) {
    if (keys.length == 0) {
      throw new InvalidOperationException("An upsert needs key columns. Name at least one.")
          .about(location());
    }
    Layout layout = log.snapshot().layout();
    String condition =
        Stream.of(keys)
            .map(key -> Syntax.path(layout.schema(), key))
            .map(path -> "t." + Names.quote(path) + " <=> " + sourceKey(layout, path))
            .collect(joining(" AND "));
    return new Merge(log, source, SqlText.of(condition), true)
        .whenMatched()
        .updateAll()
        .whenNotMatched()
        .insertAll();
  }

  private static String sourceKey(Layout layout, List<String> path) {
    int column = layout.schema().indexOf(path.get(0));
    String key = "s." + Names.quote(path);
    if (column < 0) {
      return key;
    }
    Field field = layout.schema().field(column);
    // The double 0.1 may be stored in a FLOAT, but is not equal to what is then there.
    return field.type() == Primitive.FLOAT && !layout.get(TableProperty.TYPE_WIDENING)
        ? "CAST(" + key + " AS FLOAT)"
        : RowRules.stored(field, layout.isPartitionColumn(column), key);
  }

  /** Compacts or orders the files, and leaves the rows as they are. */
  public Optimize optimize() {
    return new Optimize(log);
  }

  /** Deletes the files that no recent version needs. */
  public Vacuum vacuum() {
    return new Vacuum(log);
  }

  /** Changes the schema, properties or features. */
  public Alter alter() {
    return new Alter(log);
  }

  /** Brings back the rows and metadata of an earlier version, as a new version. */
  public Restore restore() {
    return new Restore(log);
  }

  /** Copies the table to another path or URI. */
  public Clone cloneTo(String location) {
    return new Clone(log, DeltaLog.at(location, log.config()));
  }

  /** Reads every file of the newest version, and reports those that are missing or damaged. */
  public List<Problem> check() {
    return Failures.about(location(), () -> TableCheck.of(log));
  }

  /** Takes missing files out of the table, giving up their rows. */
  public Repair repair() {
    return new Repair(log);
  }

  @Override
  public String toString() {
    return "DeltaTable " + location();
  }
}
