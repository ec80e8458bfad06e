package dev.silt.engines;

import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.defaults.internal.data.vector.DefaultGenericVector;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Delta Kernel with its default engine. */
final class KernelEngine implements EngineMain.Engine {
  private final Engine engine = DefaultEngine.create(new Configuration());

  /**
   * A request is a verb, a table and the verb's arguments: a version, or a column and its value.
   */
  @Override
  public List<List<@Nullable Object>> run(List<String> request) throws IOException {
    Table table = Table.forPath(engine, request.get(1));
    List<String> arguments = request.subList(2, request.size());
    return switch (request.get(0)) {
      case "read" -> rows(table.getSnapshotAsOfVersion(engine, Long.parseLong(arguments.get(0))));
      case "sum" -> List.of(List.of(sum(table.getLatestSnapshot(engine), arguments)));
      case "files" -> List.of(List.of(fileBytes(scan(table.getLatestSnapshot(engine), arguments))));
      default -> append(table);
    };
  }

  private static Scan scan(Snapshot snapshot, List<String> equality) {
    var builder = snapshot.getScanBuilder();
    return (equality.isEmpty()
            ? builder
            : builder.withFilter(
                new Predicate(
                    "=",
                    new Column(equality.get(0)),
                    Literal.ofLong(Long.parseLong(equality.get(1))))))
        .build();
  }

  /** Adds up the files' sizes and the first letters of their paths. */
  private long fileBytes(Scan scan) throws IOException {
    LongAdder sum = new LongAdder();
    try (CloseableIterator<FilteredColumnarBatch> batches = scan.getScanFiles(engine)) {
      batches.forEachRemaining(
          batch -> {
            ColumnVector add = batch.getData().getColumnVector(0);
            Stream.of("path", "size")
                .forEach(
                    field ->
                        sum.add(
                            KernelValues.sum(
                                add.getChild(((StructType) add.getDataType()).indexOf(field)),
                                add.getSize(),
                                selected(batch))));
          });
    }
    return sum.sum();
  }

  private static IntPredicate selected(FilteredColumnarBatch batch) {
    ColumnVector selection = batch.getSelectionVector().orElse(null);
    return selection == null
        ? row -> true
        : row -> !selection.isNullAt(row) && selection.getBoolean(row);
  }

  /** Reads the files on two threads. Kernel leaves filtering the rows to its caller. */
  private long sum(Snapshot snapshot, List<String> equality) {
    Scan scan = scan(snapshot, equality);
    Row state = scan.getScanState(engine);
    long wanted = equality.isEmpty() ? 0 : Long.parseLong(equality.get(1));
    LongAdder sum = new LongAdder();
    files(scan).parallelStream()
        .forEach(
            file ->
                read(
                    state,
                    file,
                    scan.getRemainingFilter(),
                    batch -> {
                      ColumnVector key =
                          equality.isEmpty()
                              ? null
                              : batch
                                  .getData()
                                  .getColumnVector(snapshot.getSchema().indexOf(equality.get(0)));
                      IntPredicate chosen =
                          key == null
                              ? selected(batch)
                              : selected(batch).and(row -> key.getLong(row) == wanted);
                      IntStream.range(0, snapshot.getSchema().length())
                          .forEach(
                              column ->
                                  sum.add(
                                      KernelValues.sum(
                                          batch.getData().getColumnVector(column),
                                          batch.getData().getSize(),
                                          chosen)));
                    }));
    return sum.sum();
  }

  /** Appends the ids 0 to 99 a hundred times, and writes the checkpoints that fall due. */
  private List<List<@Nullable Object>> append(Table table) throws IOException {
    ColumnVector ids =
        DefaultGenericVector.fromArray(LongType.LONG, LongStream.range(0, 100).boxed().toArray());
    for (int commit = 0; commit < 100; commit++) {
      Transaction transaction =
          table.createTransactionBuilder(engine, "benchmark", Operation.WRITE).build(engine);
      Row state = transaction.getTransactionState(engine);
      FilteredColumnarBatch rows =
          new FilteredColumnarBatch(
              new DefaultColumnarBatch(
                  100, transaction.getSchema(engine), new ColumnVector[] {ids}),
              Optional.empty());
      DataWriteContext context = Transaction.getWriteContext(engine, state, Map.of());
      var files =
          engine
              .getParquetHandler()
              .writeParquetFiles(
                  context.getTargetDirectory(),
                  Transaction.transformLogicalData(
                      engine, state, Utils.singletonCloseableIterator(rows), Map.of()),
                  context.getStatisticsColumns());
      for (PostCommitHook hook :
          transaction
              .commit(
                  engine,
                  CloseableIterable.inMemoryIterable(
                      Transaction.generateAppendActions(engine, state, files, context)))
              .getPostCommitHooks()) {
        hook.threadSafeInvoke(engine);
      }
    }
    return List.of();
  }

  private List<List<@Nullable Object>> rows(Snapshot snapshot) {
    Scan scan = snapshot.getScanBuilder().build();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Row file : files(scan)) {
      read(
          scan.getScanState(engine),
          file,
          Optional.empty(),
          batch -> {
            for (int i = 0; i < batch.getData().getSize(); i++) {
              int row = i;
              if (selected(batch).test(row)) {
                rows.add(
                    IntStream.range(0, snapshot.getSchema().length())
                        .mapToObj(
                            column ->
                                KernelValues.value(batch.getData().getColumnVector(column), row))
                        .toList());
              }
            }
          });
    }
    return rows;
  }

  private List<Row> files(Scan scan) {
    return scan.getScanFiles(engine).toInMemoryList().stream()
        .flatMap(batch -> batch.getRows().toInMemoryList().stream())
        .toList();
  }

  private void read(
      Row state, Row file, Optional<Predicate> filter, Consumer<FilteredColumnarBatch> action) {
    try (var stored =
            engine
                .getParquetHandler()
                .readParquetFiles(
                    Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                    ScanStateRow.getPhysicalDataReadSchema(state),
                    filter);
        var batches =
            Scan.transformPhysicalData(engine, state, file, stored.map(FileReadResult::getData))) {
      batches.forEachRemaining(action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
