package dev.silt.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.util.Memory;
import dev.silt.internal.util.Reservation;
import dev.silt.internal.util.Workers;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RowGroupWriterTest {
  private static final StructType SCHEMA = StructType.of(new Field("id", Primitive.LONG));

  private final Memory memory = new Memory(16 << 20);
  private final Workers workers = new Workers(4).with(memory);
  private final ParquetWriter.Options options =
      new ParquetWriter.Options(Codec.UNCOMPRESSED, Map.of(), workers);

  private static Columns ids(long from, int count) {
    long[] values = LongStream.range(from, from + count).toArray();
    return new Columns(count, column -> new LongVector(Primitive.LONG, count, values, null));
  }

  @Test
  void rowGroupsOfManyThreadsMakeOneFile() {
    List<RowGroup> groups =
        workers.map(
            List.of(0, 30_000, 60_000),
            from -> {
              try (RowGroupWriter encoder = new RowGroupWriter(SCHEMA, options)) {
                encoder.write(ids(from, 30_000));
                return encoder.finish();
              }
            });
    assertThat(memory.used(Memory.Use.BUFFER)).isGreaterThan(8 * 90_000);
    MemoryFile file = new MemoryFile();
    try (ParquetWriter writer = new ParquetWriter(() -> file, SCHEMA, options)) {
      groups.forEach(writer::add);
      assertThat(writer.finish().rows()).isEqualTo(90_000);
    }
    assertThat(memory.used(Memory.Use.BUFFER)).isZero();
    List<Long> read = new ArrayList<>();
    try (ParquetFile parquet = ParquetFile.open(file.input(), memory)) {
      assertThat(parquet.rowGroups()).isEqualTo(3);
      ParquetScan scan = new ParquetScan(parquet, SCHEMA);
      for (var stretch = scan.next(); stretch != null; stretch = scan.next()) {
        Vector ids = stretch.columns().get(0);
        for (int row = 0; row < ids.size(); row++) {
          read.add(ids.getLong(row));
        }
      }
    }
    assertThat(read).isEqualTo(LongStream.range(0, 90_000).boxed().toList());
  }

  @Test
  void aRefusalFillsARowGroupThatIsNotTiny() {
    try (Reservation others = memory.buffer();
        RowGroupWriter encoder = new RowGroupWriter(SCHEMA, options)) {
      encoder.write(ids(0, 100_000));
      assertThat(encoder.isFull()).isFalse();
      others.resize(memory.budget());
      encoder.write(ids(0, 1000));
      assertThat(encoder.isFull()).isTrue();
      encoder.finish().close();
      encoder.write(ids(0, 1000));
      assertThat(encoder.isFull()).isFalse();
    }
    assertThat(memory.used(Memory.Use.BUFFER)).isZero();
  }
}
