package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.log.SiltConfig;
import dev.silt.types.Primitive;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.GeometryType;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Plain Parquet files whose types differ from each other's, or from Delta's. */
class ParquetTypesTest extends TableFixture {
  /** Puts the rows into a file of the folder, and lets a function change its footer. */
  private void write(String name, Rows rows, Consumer<FileMetaData> edit) throws IOException {
    Path scratch = root.resolve(name);
    byte[] file =
        Files.readAllBytes(
            scratch.resolve(files(DeltaTable.create(scratch).rows(rows).execute()).get(0).path()));
    int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
    int start = file.length - 8 - length;
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(file, start, length));
    edit.accept(footer);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(file, 0, start);
    Util.writeFileMetaData(footer, out);
    out.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - start).array());
    out.write(file, file.length - 4, 4);
    Files.write(Files.createDirectories(folder).resolve(name), out.toByteArray());
  }

  private void write(String name, Rows rows) throws IOException {
    write(name, rows, footer -> {});
  }

  private static Consumer<FileMetaData> firstColumnAs(LogicalType type) {
    return footer -> footer.schema.get(1).setLogicalType(type).unsetConverted_type();
  }

  private void assertNotConverted(String cause) {
    assertThatThrownBy(() -> DeltaTable.convert(folder.toString()).execute())
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("a.parquet", cause, "COPY INTO");
    assertThat(folder.resolve("_delta_log")).doesNotExist();
  }

  @Test
  void ourFilesTellSparkTheirCalendar() throws IOException {
    write(
        "a.parquet",
        items(0, 1),
        footer ->
            assertThat(footer.key_value_metadata)
                .containsExactly(new KeyValue("org.apache.spark.version").setValue("3.1.0")));
  }

  @Test
  void nanosecondsAreReadButNotConverted() throws IOException {
    write(
        "a.parquet",
        rows("at BIGINT", 1_500_000_000L),
        firstColumnAs(
            LogicalType.TIMESTAMP(new TimestampType(true, TimeUnit.NANOS(new NanoSeconds())))));
    assertThat(text(Rows.parquet(folder))).isEqualTo("[1970-01-01T00:00:01.500Z]");
    assertNotConverted("nanosecond");
  }

  @Test
  void aColumnWithoutATypeIsNotConverted() throws IOException {
    write(
        "a.parquet",
        rows("n INT, id INT", null, 1),
        firstColumnAs(LogicalType.UNKNOWN(new NullType())));
    assertThat(Rows.parquet(folder).schema().field("n").type()).isEqualTo(Primitive.VOID);
    assertThatThrownBy(() -> DeltaTable.convert(folder.toString()).execute())
        .hasMessageContainingAll("n has only NULLs", "COPY INTO");
  }

  @Test
  void aTimeOfDayIsText() throws IOException {
    write(
        "a.parquet",
        rows("at BIGINT", 0L, 45_296_000_120L, 86_400_000_000L, null),
        firstColumnAs(LogicalType.TIME(new TimeType(false, TimeUnit.MICROS(new MicroSeconds())))));
    assertThat(text(Rows.parquet(folder)))
        .isEqualTo("[00:00:00] [12:34:56.00012] [24:00:00] [null]");
    assertNotConverted("time of day");
  }

  @Test
  void anUnsupportedColumnFailsOnlyWhenItIsRead() throws IOException {
    write(
        "a.parquet",
        rows("shape BINARY, id BIGINT", new byte[] {1}, 7),
        firstColumnAs(LogicalType.GEOMETRY(new GeometryType())));
    assertThat(Rows.parquet(folder).count()).isEqualTo(1);
    assertThatThrownBy(() -> text(Rows.parquet(folder)))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("a.parquet", "shape", "GEOMETRY");
    assertNotConverted("GEOMETRY");
  }

  @Test
  void aMergeLeavesTheSourceColumnsThatItDoesNotUseUnread() throws IOException {
    write(
        "a.parquet",
        rows("shape BINARY, id BIGINT", new byte[] {1}, 7, new byte[] {2}, 8),
        firstColumnAs(LogicalType.GEOMETRY(new GeometryType())));
    // A budget of one byte sends the source to disk.
    for (long budget : new long[] {1, 1 << 20}) {
      DeltaTable table =
          DeltaTable.create(
                  root.resolve("t" + budget).toString(),
                  SiltConfig.defaults().withMemoryBudget(budget))
              .rows(rows("id BIGINT", 7))
              .execute();
      table
          .merge(Rows.parquet(folder), "t.id = s.id")
          .whenMatched()
          .update(Map.of("id", "-s.id"))
          .whenNotMatched()
          .insertAll()
          .execute();
      assertThat(text(table)).isEqualTo("[-7] [8]");
    }
  }

  @Test
  void filesMayDifferInTheirNumberTypes() throws IOException {
    write("a.parquet", rows("q BIGINT, p DECIMAL(4,0), s STRUCT<x: INT>", 1, 1000, Map.of("x", 1)));
    write(
        "b.parquet",
        rows(
            "q DOUBLE, p DECIMAL(3,2), s STRUCT<x: FLOAT>",
            2.5,
            new BigDecimal("0.25"),
            Map.of("x", 0.5f)));
    assertThat(text(Rows.parquet(folder))).isEqualTo("[1.0,1000.00,[1.0]] [2.5,0.25,[0.5]]");
  }

  @Test
  void aNumberNeverChangesOnTheWay() throws IOException {
    write("a.parquet", rows("q BIGINT", (1L << 60) + 1));
    write("b.parquet", rows("q DOUBLE", 2.0));
    assertThatThrownBy(() -> text(Rows.parquet(folder)))
        .isInstanceOf(InvalidValueException.class)
        .hasMessageContainingAll("a.parquet", "`q`", "1152921504606846977");
    DeltaTable table = DeltaTable.create(root.resolve("whole")).schema("q BIGINT").execute();
    table.append(Rows.parquet(folder)).execute();
    assertThat(text(table)).isEqualTo("[1152921504606846977] [2]");
  }

  @Test
  @Tag("shared")
  void halfPrecisionIsFloat() {
    assertThat(
            Rows.parquet(SharedFiles.path("tables/parquet/float16_nonzeros_and_nans.parquet"))
                .toList()
                .stream()
                .map(row -> String.valueOf(row.get(0))))
        .isEqualTo(List.of("null", "1.0", "-2.0", "NaN", "0.0", "-1.0", "-0.0", "2.0"));
  }
}
