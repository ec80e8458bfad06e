package dev.silt.engines;

import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Delta Kernel with its default engine. */
final class KernelEngine implements EngineMain.Engine {
  private final Engine engine = DefaultEngine.create(new Configuration());

  /** A request is {@code read}, a table and a version. */
  @Override
  public List<List<@Nullable Object>> run(List<String> request) throws IOException {
    Snapshot snapshot =
        Table.forPath(engine, request.get(1))
            .getSnapshotAsOfVersion(engine, Long.parseLong(request.get(2)));
    Scan scan = snapshot.getScanBuilder().build();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Row file : files(scan)) {
      read(
          scan.getScanState(engine),
          file,
          batch -> {
            for (int i = 0; i < batch.getData().getSize(); i++) {
              int row = i;
              if (batch
                  .getSelectionVector()
                  .map(selected -> selected.getBoolean(row))
                  .orElse(true)) {
                rows.add(
                    IntStream.range(0, snapshot.getSchema().length())
                        .mapToObj(column -> value(batch.getData().getColumnVector(column), row))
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

  private void read(Row state, Row file, Consumer<FilteredColumnarBatch> action)
      throws IOException {
    var stored =
        engine
            .getParquetHandler()
            .readParquetFiles(
                Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                ScanStateRow.getPhysicalDataReadSchema(state),
                Optional.empty())
            .map(FileReadResult::getData);
    try (CloseableIterator<FilteredColumnarBatch> batches =
        Scan.transformPhysicalData(engine, state, file, stored)) {
      batches.forEachRemaining(action);
    }
  }

  private static @Nullable Object value(ColumnVector vector, int row) {
    DataType type = vector.getDataType();
    if (vector.isNullAt(row)) {
      return null;
    } else if (type instanceof StructType struct) {
      return IntStream.range(0, struct.length())
          .mapToObj(field -> value(vector.getChild(field), row))
          .toList();
    } else if (type instanceof ArrayType) {
      var array = vector.getArray(row);
      return IntStream.range(0, array.getSize())
          .mapToObj(i -> value(array.getElements(), i))
          .toList();
    } else if (type instanceof MapType) {
      var map = vector.getMap(row);
      Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
      IntStream.range(0, map.getSize())
          .forEach(i -> entries.put(value(map.getKeys(), i), value(map.getValues(), i)));
      return entries;
    } else if (type instanceof DecimalType) {
      return vector.getDecimal(row);
    }
    return switch (type.toString()) {
      case "boolean" -> Boolean.valueOf(vector.getBoolean(row));
      case "byte" -> Byte.valueOf(vector.getByte(row));
      case "short" -> Short.valueOf(vector.getShort(row));
      case "integer" -> Integer.valueOf(vector.getInt(row));
      case "long" -> Long.valueOf(vector.getLong(row));
      case "float" -> Float.valueOf(vector.getFloat(row));
      case "double" -> Double.valueOf(vector.getDouble(row));
      case "binary" -> vector.getBinary(row);
      case "date" -> LocalDate.ofEpochDay(vector.getInt(row));
      case "timestamp" -> Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS);
      case "timestamp_ntz" ->
          LocalDateTime.ofInstant(
              Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS), ZoneOffset.UTC);
      default -> vector.getString(row);
    };
  }
}
