package dev.silt.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.skip.MinMax;
import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Memory;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueSizesTest {
  private static final int ROWS = 20_000;

  private final Memory memory = new Memory(64 << 20);
  private final AtomicInteger reads = new AtomicInteger();

  /** How much a file tells about its sizes: as Silt, older Spark, and DuckDB write it. */
  enum Hints {
    SIZES,
    OFFSETS,
    NONE
  }

  @AfterEach
  void allIsGivenBack() {
    assertThat(memory.used(Memory.Use.WORK) + memory.used(Memory.Use.BUFFER)).isZero();
  }

  private static Vector values(DataType type, int rows, IntFunction<Object> value) {
    return Vectors.of(type, IntStream.range(0, rows).mapToObj(value).toArray());
  }

  private static FileInput write(Vector... groups) {
    MemoryFile file = new MemoryFile();
    Workers roomy = new Workers(1).with(new Memory(1 << 30));
    try (ParquetWriter writer =
        new ParquetWriter(
            () -> file,
            StructType.of(new Field("v", groups[0].type())),
            new ParquetWriter.Options(Codec.ZSTD, Map.of(), roomy))) {
      for (Vector values : groups) {
        writer.write(new Columns(values.size(), column -> values));
        writer.endRowGroup();
      }
      writer.finish();
    }
    return file.input();
  }

  private FileInput with(Hints hints, FileInput input) throws IOException {
    ByteSink out = new ByteSink();
    out.write(input.read(0, (int) input.length()));
    FileMetaData footer;
    try (ParquetFile file = ParquetFile.open(input, memory)) {
      footer = file.footer();
      var chunk = footer.row_groups.get(0).columns.get(0);
      if (hints != Hints.SIZES) {
        chunk.meta_data.unsetSize_statistics();
        int start = out.size();
        Util.writeOffsetIndex(
            file.offsetIndex(chunk).setUnencoded_byte_array_data_bytes(null), out);
        chunk.setOffset_index_offset(start).setOffset_index_length(out.size() - start);
        chunk.setOffset_index_offsetIsSet(hints == Hints.OFFSETS);
      }
    }
    int start = out.size();
    Util.writeFileMetaData(footer, out);
    out.writeInt(out.size() - start);
    out.writeInt(ParquetFile.MAGIC);
    return FileInput.of(input.name(), out.toArray());
  }

  private FileInput counted(FileInput input, boolean remote) {
    return new FileInput() {
      @Override
      public String name() {
        return input.name();
      }

      @Override
      public long length() {
        return input.length();
      }

      @Override
      public boolean isRemote() {
        return remote;
      }

      @Override
      public void read(long position, byte[] into, int offset, int length) throws IOException {
        reads.incrementAndGet();
        input.read(position, into, offset, length);
      }

      @Override
      public void close() {}
    };
  }

  @ParameterizedTest
  @CsvSource({
    "SIZES, false",
    "SIZES, true",
    "OFFSETS, false",
    "OFFSETS, true",
    "NONE, false",
    "NONE, true"
  })
  void stretchesAreShortOnlyWhereRowsAreLarge(Hints hints, boolean remote) throws IOException {
    Random random = new Random(1);
    IntFunction<Object> noise =
        row -> {
          byte[] bytes = new byte[row / 30 == 300 ? 500_000 : row == 15_000 ? 3_000_000 : 20];
          random.nextBytes(bytes);
          return row % 7 == 0 ? null : bytes;
        };
    Vector entries = values(Primitive.STRING, 3, row -> ("text " + row).repeat(10_000));
    for (Vector values :
        List.of(
            values(Primitive.BINARY, ROWS, noise),
            values(Primitive.STRING, ROWS, row -> row + "x".repeat(row < 30 ? 500_000 : 5)),
            Vectors.takeOrNull(
                Vectors.spread(entries, new int[] {0, 1, 2}, 3),
                IntStream.range(0, 600).map(row -> row % 3).toArray()),
            values(
                new ArrayType(Primitive.LONG),
                ROWS,
                row -> Collections.nCopies(row / 30 == 100 ? 50_000 : 1, (long) row)))) {
      int row = 0;
      int stretches = 0;
      try (ParquetFile file =
          ParquetFile.open(counted(with(hints, write(values)), remote), memory)) {
        ParquetScan scan = new ParquetScan(file, file.schema());
        for (var stretch = scan.next(); stretch != null; stretch = scan.next(), stretches++) {
          Vector read = stretch.columns().get(0);
          assertThat(read.byteSize(0, read.size())).isLessThan(4 << 20);
          for (int i = 0; i < read.size(); i++, row++) {
            assertThat(Objects.deepEquals(read.get(i), values.get(row))).isTrue();
          }
        }
      }
      assertThat(row).isEqualTo(values.size());
      assertThat(stretches).isLessThan(100);
    }
    assertThat(memory.peak()).isBetween(3L << 20, 24L << 20);
  }

  @Test
  void aScanThatIsLeftGivesItsMemoryBackWithTheFile() {
    FileInput input = write(values(Primitive.LONG, ROWS, row -> Bytes.mix(row)));
    try (ParquetFile file = ParquetFile.open(counted(input, true), memory)) {
      long open = memory.used(Memory.Use.WORK);
      new ParquetScan(file, file.schema()).next().columns().get(0);
      assertThat(memory.used(Memory.Use.WORK) - open).isGreaterThan(2 * 8L * ROWS);
    }
  }

  @Test
  void aFooterIsReadOnceForAllRowGroups() {
    Vector values = values(Primitive.LONG, 10, row -> row);
    FileInput input = counted(write(values, values), false);
    Footers footers = new Footers(memory);
    footers.open(input).close();
    reads.set(0);
    try (ParquetFile again = footers.open(input)) {
      assertThat(again.rows()).isEqualTo(20);
    }
    assertThat(reads).hasValue(0);
    assertThat(memory.used(Memory.Use.CACHE)).isPositive();
  }

  @Test
  void largeValuesStayOutOfBoundsAndDictionaries() {
    byte[] white = new byte[300_000];
    Arrays.fill(white, (byte) 0xff);
    FileInput input = write(values(Primitive.BINARY, 30, row -> white));
    assertThat(input.length()).isLessThan(5000);
    try (ParquetFile file = ParquetFile.open(input, memory)) {
      var chunk = file.footer().row_groups.get(0).columns.get(0);
      // No short value is above these.
      assertThat(chunk.isSetColumn_index_offset()).isFalse();
      assertThat(chunk.meta_data.statistics.isSetMax_value()).isFalse();
      assertThat(chunk.meta_data.isSetDictionary_page_offset()).isFalse();
      assertThat(file.offsetIndex(chunk).page_locations).hasSize(10);
    }
  }

  @Test
  void boundsFromPrefixesStillHold() {
    String text = "a" + "€".repeat(100_000);
    MinMax page = MinMax.ofPrefixes();
    page.add(Vectors.of(Primitive.STRING, text + "b", text + "a"));
    MinMax file = new MinMax();
    file.add(page);
    for (int length : List.of(32, Integer.MAX_VALUE)) {
      assertThat(text).startsWith(file.lower(length).getString(0));
      assertThat(file.upper(length).getString(0)).isGreaterThan(text + "b").hasSizeLessThan(2000);
    }
  }
}
