package dev.silt.sql;

import dev.silt.DeltaTable;
import dev.silt.ProgressListener;
import dev.silt.Rows;
import dev.silt.action.Metadata;
import dev.silt.errors.ConflictException;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.InvalidValueException;
import dev.silt.internal.alter.Definitions;
import dev.silt.internal.dialect.StatementParser.CopyIntoContext;
import dev.silt.internal.ingest.FileEnds;
import dev.silt.internal.ingest.FileOptions;
import dev.silt.internal.ingest.FileRows;
import dev.silt.internal.ingest.FileSearch;
import dev.silt.internal.ingest.Stores;
import dev.silt.internal.maintain.Optimizer;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.query.Input;
import dev.silt.internal.query.Parsed;
import dev.silt.internal.query.Plan;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.read.Source;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.statement.Warehouse;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Failures;
import dev.silt.internal.write.Inserts;
import dev.silt.internal.write.Job;
import dev.silt.internal.write.LoadedFiles;
import dev.silt.internal.write.Progress;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import dev.silt.storage.Storage;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Loads CSV, JSON or Parquet files into a table, each once: the table remembers them by their
 * paths, in the same commit as their rows. Columns match by name. A load commits whole or not at
 * all.
 */
public final class CopyInto {
  private static final int PREVIEW_ROWS = 50;

  private final DeltaLog log;
  private final String source;
  private final Map<String, String> options = new LinkedHashMap<>();
  private @Nullable Set<String> names;

  private @Nullable UnaryOperator<Source> select;
  private @Nullable List<String> columns;
  private boolean force;
  private boolean mergeSchema;
  private boolean create;
  private ProgressListener listener = (done, total) -> {};

  private CopyInto(DeltaLog log, String source) {
    this.log = log;
    this.source = source;
  }

  /**
   * Starts a load from a file or a folder, given as a path or URI. Names that start with a dot or
   * an underscore are passed over.
   */
  public static CopyInto of(DeltaTable table, String source) {
    return new CopyInto(table.log(), source);
  }

  /** The same for a table that is created from the files if it does not exist. */
  public static CopyInto creating(String table, String source, SiltConfig config) {
    CopyInto copy = new CopyInto(DeltaLog.at(table, config), source);
    copy.create = true;
    return copy;
  }

  /** {@code csv}, {@code json} or {@code parquet}. Default: by the files' endings. */
  public CopyInto format(String format) {
    return option("format", format);
  }

  /** Sets one of SQL's FORMAT_OPTIONS, such as {@code sep} or {@code dateFormat}. */
  public CopyInto option(String name, String value) {
    options.put(name, value);
    return this;
  }

  /** Loads only these files, named by their paths below the folder. Each must exist. */
  public CopyInto files(String... paths) {
    names = new TreeSet<>(List.of(paths));
    return this;
  }

  /** Loads only the files that match a glob. */
  public CopyInto pattern(String glob) {
    return option("pathGlobFilter", glob);
  }

  /**
   * Loads what a SELECT list, such as {@code "CAST(id AS INT), upper(name) AS name"}, makes of the
   * files' columns.
   */
  public CopyInto select(String list, @Nullable Object... parameters) {
    Parsed statement =
        Parsed.of(
            "COPY INTO t FROM (SELECT " + list + "\nFROM '')",
            SqlText.of(list, parameters).parameters());
    CopyIntoContext tree = (CopyIntoContext) statement.tree();
    if (!tree.path.getText().equals("''")) {
      throw new InvalidExpressionException(
          list + " is not a SELECT list. Give only the expressions.");
    }
    select =
        rows -> Plan.select(new Warehouse(null, log.config()), statement, tree.selectItem(), rows);
    return this;
  }

  /**
   * Matches the data's columns with these of the table by position; with all of them if none is
   * given.
   */
  public CopyInto byPosition(String... names) {
    columns = List.of(names);
    return this;
  }

  /** Loads files again that were loaded before, and so repeats their rows. */
  public CopyInto force() {
    force = true;
    return this;
  }

  /** Adds the columns that the table lacks. By default they are an error. */
  public CopyInto mergeSchema() {
    mergeSchema = true;
    return this;
  }

  /** Hears how many of the bytes are loaded. Default: nobody does. */
  public CopyInto onProgress(ProgressListener listener) {
    this.listener = listener;
    return this;
  }

  /**
   * Runs the load.
   *
   * @throws InvalidValueException if a file is malformed or ambiguous, with the file, line and
   *     column; or if one that was loaded has been appended to
   * @throws ConflictException if another load took one of the files meanwhile
   */
  public CopyResult execute() {
    return run(
        (job, load) -> {
          long rows = load.rows == null ? 0 : Inserts.write(job, load.rows);
          Map<String, Long> metrics = Inserts.metrics(job, rows);
          metrics.put("numLoadedFiles", load.fresh);
          long version = job.commit("COPY INTO", Map.of(), metrics);
          Optimizer.afterWrite(job);
          return new CopyResult(version, rows, load.fresh, load.skipped);
        });
  }

  /**
   * Checks so many rows of the new files against the table, writes nothing, and returns up to 50 of
   * them as they would be stored.
   */
  public Rows validate(long rows) {
    return run(
        (job, load) -> {
          StructType schema = job.layout().schema();
          List<Batch> preview = new ArrayList<>();
          if (load.rows != null) {
            load.rows
                .limit(rows)
                .map(schema, job.rules().insert(load.rows.schema()).compute())
                .sequential()
                .drain(
                    some -> {
                      Batch batch = some.toBatch(schema);
                      int room = PREVIEW_ROWS - preview.stream().mapToInt(Batch::size).sum();
                      if (room > 0) {
                        preview.add(batch.slice(0, Math.min(room, batch.size())));
                      }
                    });
          }
          return Rows.ofBatches(schema, preview);
        });
  }

  private record Load(@Nullable Source rows, long fresh, long skipped) {}

  private <R> R run(BiFunction<Job, Load, R> body) {
    return Failures.about(
        log.location(),
        () -> {
          try (Job job = new Job(log, new Progress(listener::onProgress), null)) {
            return body.apply(job, prepare(job));
          }
        });
  }

  private Load prepare(Job job) {
    boolean creates = create && job.transaction().createsTable();
    Metadata metadata =
        creates
            ? Metadata.of(
                StructType.of(), List.of(), Definitions.properties(log.config(), Map.of()))
            : job.transaction().metadata();
    FileOptions given = new FileOptions(options);
    String location = Locations.normalize(source);
    Storage storage = log.config().storage(location);
    List<ParquetFiles.Found> all =
        chosen(FileSearch.find(storage, location, given, creates), location);
    List<ParquetFiles.Found> fresh =
        take(all, storage, new LoadedFiles(job.transaction(), metadata));
    if (fresh.isEmpty()) {
      return new Load(null, 0, all.size());
    }
    StructType table = metadata.schema();
    StructType target =
        columns == null || columns.isEmpty()
            ? table
            : table.select(columns.stream().mapToInt(table::require).toArray());
    boolean byName = columns == null && select == null;
    Source rows =
        Input.of(
                new FileRows(storage, fresh, List.of(), given, log.config())
                    .reading(
                        byName ? target : StructType.of(),
                        byName ? fit(job, creates) : FileRows.Fit.TEXT,
                        select != null))
            .all();
    rows = select == null ? rows : select.apply(rows);
    rows = columns == null ? rows : Stores.byPosition(rows, target);
    if (creates) {
      Definitions.checkEmpty(log);
      Definitions.set(job, metadata.withSchema((StructType) Types.plain(rows.schema())));
    } else if (mergeSchema) {
      job.evolve(rows.schema());
    }
    return new Load(
        select == null ? rows : Stores.byName(rows, table),
        fresh.size(),
        all.size() - fresh.size());
  }

  /** Records the files that are to be loaded, and returns them. */
  private List<ParquetFiles.Found> take(
      List<ParquetFiles.Found> all, Storage storage, LoadedFiles loaded) {
    List<ParquetFiles.Found> fresh = new ArrayList<>();
    for (ParquetFiles.Found file : all) {
      OptionalLong end = force ? OptionalLong.empty() : loaded.find(file.path());
      if (end.isPresent()) {
        FileEnds.checkNotGrown(
            storage,
            file,
            end.getAsLong(),
            "delete its rows from the table and load it alone with force");
      } else if (file.entry().size() > 0) { // An empty file may still be on its way.
        fresh.add(file);
      }
    }
    List<Long> ends = FileEnds.of(storage, fresh, log.config());
    for (int i = 0; i < fresh.size(); i++) {
      loaded.record(fresh.get(i).path(), ends.get(i));
    }
    return fresh;
  }

  /** Where the table fills in a column that the files lack, it matters which they have. */
  private FileRows.Fit fit(Job job, boolean creates) {
    return creates
            || mergeSchema
            || IntStream.range(0, job.layout().schema().size()).anyMatch(job.rules()::isSupplied)
        ? FileRows.Fit.LOAD
        : FileRows.Fit.REFUSE;
  }

  private List<ParquetFiles.Found> chosen(List<ParquetFiles.Found> files, String location) {
    Set<String> wanted = names;
    if (wanted == null) {
      return files;
    }
    Set<String> missing = new TreeSet<>(wanted);
    files.forEach(file -> missing.remove(file.relativePath()));
    if (!missing.isEmpty()) {
      throw new InvalidOperationException(
          "%s has no file %s. Name files by their paths below it."
              .formatted(location, missing.iterator().next()));
    }
    return files.stream().filter(file -> wanted.contains(file.relativePath())).toList();
  }
}
