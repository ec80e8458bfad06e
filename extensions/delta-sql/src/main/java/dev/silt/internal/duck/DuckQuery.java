package dev.silt.internal.duck;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.InvalidValueException;
import dev.silt.errors.OperationInterruptedException;
import dev.silt.errors.StorageException;
import dev.silt.internal.arrow.ArrowExport;
import dev.silt.internal.arrow.ArrowImport;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Prefetch;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.TemporaryFolder;
import dev.silt.log.SiltConfig;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.c.jni.JniWrapper;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One run of one query, in a DuckDB of its own that can reach nothing but the sources that it is
 * given.
 */
public final class DuckQuery implements Cursor {
  private static final long MIN_MEMORY = 512 << 20;
  private static final long MIN_STREAMED_BYTES = 8 << 20;

  /** A guess, for stored and compressed rows. */
  private static final long BYTES_PER_ROW = 32;

  private final StructType schema;
  private final Path spillDirectory;
  private final Thread caller = Thread.currentThread();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private @Nullable ArrowReader results;

  private DuckQuery(StructType schema, Path spillDirectory) {
    this.spillDirectory = spillDirectory;
    this.schema = schema;
  }

  /**
   * The rows of a query on some sources, each of which it names once. {@code spelling} has spelled
   * its expressions.
   */
  public static Source source(
      String sql,
      StructType schema,
      Map<String, Source> tables,
      DuckSql spelling,
      SiltConfig config) {
    ArrowExport.checkAccess();
    return new Source(
        schema,
        List.of(
            new Source.Split(
                () -> {
                  loadLibraries();
                  DuckQuery query = new DuckQuery(schema, config.spillDirectory());
                  try {
                    query.start(sql, tables, spelling, config);
                    return query;
                  } catch (SQLException | RuntimeException e) {
                    query.close();
                    throw query.explain(e);
                  }
                })));
  }

  private static void loadLibraries() {
    try {
      JniWrapper.get();
    } catch (LinkageError | IllegalStateException e) {
      throw TemporaryFolder.cannotLoad("Arrow", e);
    }
    try {
      Class.forName("org.duckdb.DuckDBNative");
    } catch (LinkageError | ClassNotFoundException e) {
      throw TemporaryFolder.cannotLoad("DuckDB", e);
    }
  }

  private <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  private void start(String sql, Map<String, Source> tables, DuckSql spelling, SiltConfig config)
      throws SQLException {
    BufferAllocator allocator = own(new RootAllocator());
    Map<String, ArrowArrayStream> streams = new LinkedHashMap<>();
    tables.forEach((name, source) -> streams.put(name, export(source, allocator, config)));
    DuckDBConnection connection =
        own((DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings(config)));
    Statement statement = own(connection.createStatement());
    statement.execute("SET enable_external_access = false");
    NoRows.register(connection);
    for (Callback callback : spelling.callbacks()) {
      callback.register(connection, this::fail);
    }
    long largest = tables.values().stream().mapToLong(Source::bytes).max().orElse(0);
    for (Map.Entry<String, ArrowArrayStream> stream : streams.entrySet()) {
      String name = stream.getKey();
      connection.registerArrowStream(
          streams.size() == 1 ? name : name + "_stream", stream.getValue());
      // DuckDB knows nothing of a stream's size, and would join in a bad order. So the smaller
      // inputs
      // become tables, and the large ones are given a size by a partner without rows.
      long bytes = requireNonNull(tables.get(name)).bytes();
      if (streams.size() > 1) {
        statement.execute(
            (bytes < Math.max(MIN_STREAMED_BYTES, largest / 2)
                    ? "CREATE TEMP TABLE %1$s AS FROM %1$s_stream"
                    : "CREATE TEMP VIEW %1$s AS FROM %1$s_stream UNION ALL BY NAME FROM no_rows(%2$s)")
                .formatted(name, bytes / BYTES_PER_ROW));
      }
    }
    results =
        own(
            (ArrowReader)
                own((DuckDBResultSet) statement.executeQuery(sql))
                    .arrowExportStream(allocator, Batch.ROWS));
  }

  private static Properties settings(SiltConfig config) {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "threads",
            Integer.toString(config.workers().parallelism()),
            "memory_limit",
            Math.max(MIN_MEMORY, config.memoryBudget()) + "B",
            "temp_directory",
            config.spillDirectory().resolve("silt-" + UUID.randomUUID()).toString(),
            "autoinstall_known_extensions",
            "false",
            "autoload_known_extensions",
            "false",
            // Below this many rows, a join on a range compares every pair. The default is 1,000.
            "merge_join_threshold",
            "20",
            "jdbc_stream_results",
            "true"));
    return settings;
  }

  private ArrowArrayStream export(Source source, BufferAllocator allocator, SiltConfig config) {
    StructType held =
        new StructType(
            source.schema().fields().stream()
                .map(field -> new Field(field.name(), DuckTypes.held(field.type())))
                .toList());
    Cursor rows = own(Prefetch.interleaved(source, config.workers()));
    Cursor watched =
        () -> {
          try {
            if (caller.isInterrupted()) {
              throw new OperationInterruptedException("The operation was interrupted.");
            }
            // DuckDB's own threads have none, and the codecs look for their settings in it.
            if (Thread.currentThread().getContextClassLoader() == null) {
              Thread.currentThread().setContextClassLoader(DuckQuery.class.getClassLoader());
            }
            Columns some = rows.next();
            return some == null
                ? null
                : Columns.of(
                    new Columns(
                            some.size(),
                            i -> some.get(i).with(held.field(i).type(), some.get(i).nulls()))
                        .toBatch(held));
          } catch (RuntimeException e) {
            fail(e);
            throw e;
          }
        };
    ArrowArrayStream stream = own(ArrowArrayStream.allocateNew(allocator));
    Data.exportArrayStream(allocator, new ArrowExport(allocator, held, watched), stream);
    // DuckDB releases a stream only if it has started to read it.
    resources.push(
        () -> {
          if (stream.snapshot().release != 0) {
            stream.release();
          }
        });
    return stream;
  }

  private void fail(RuntimeException cause) {
    failure.compareAndSet(null, cause);
  }

  @Override
  public @Nullable Columns next() {
    try {
      Columns rows = ArrowImport.next(requireNonNull(results), schema);
      // An input that has failed must never pass for one that has ended.
      if (failure.get() != null) {
        throw new IOException();
      }
      return rows;
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    }
  }

  private RuntimeException explain(Exception cause) {
    RuntimeException own = failure.get();
    if (own != null || cause instanceof DeltaException) {
      return own != null ? own : (DeltaException) cause;
    }
    String message =
        String.valueOf(cause.getMessage())
            .replaceFirst("(?s).*\nError: ", "")
            .lines()
            .findFirst()
            .orElse("");
    if (message.matches("(?i).*(out of memory|io error).*")) {
      return new StorageException(
          "The query ran out of room: %s. Raise the memory budget, free some space in %s, or choose another folder with SiltConfig.withSpillDirectory or -Djava.io.tmpdir=FOLDER."
              .formatted(message, spillDirectory),
          cause);
    }
    return message.matches(".*(Binder|Parser|Not implemented) Error.*")
        ? new InvalidExpressionException(
            "The query cannot be run: %s. Write it another way.".formatted(message), cause)
        : new InvalidValueException(
            "The query failed: %s. Correct the value, or cast it to a wider type."
                .formatted(message),
            cause);
  }

  @Override
  public void close() {
    while (!resources.isEmpty()) {
      try {
        resources.pop().close();
      } catch (Exception e) {
        LoggerFactory.getLogger(DuckQuery.class)
            .warn("A query's resources were not all released", e);
      }
    }
  }
}
