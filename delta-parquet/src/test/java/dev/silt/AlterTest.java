package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.errors.ConstraintViolationException;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.log.Operation;
import dev.silt.log.Transaction;
import dev.silt.types.ArrayType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AlterTest extends TableFixture {
  private static final String SCHEMA = "id INT, name STRING, day DATE";
  private static final LocalDate DAY = LocalDate.of(2024, 1, 31);

  @Test
  void renamedAndDroppedColumnsKeepOrLoseTheirValues() {
    DeltaTable table =
        define(SCHEMA, "dataSkippingStatsColumns", "id,name")
            .partitionBy("day")
            .rows(rows(SCHEMA, 1, "secret", DAY))
            .execute();
    assertRefused(
        () -> table.alter().renameColumn("id", "key").execute(),
        InvalidOperationException.class,
        "delta.columnMapping.mode");
    table
        .alter()
        .setProperty("delta.columnMapping.mode", "name")
        .renameColumn("id", "the key")
        .renameColumn("day", "date")
        .dropColumn("name")
        .addColumns("name STRING")
        .moveColumnFirst("date")
        .execute();
    table.append(Rows.ofMaps(List.of(Map.of("the key", 2, "name", "new", "date", DAY)))).execute();
    assertThat(text(DeltaTable.open(folder).scan().where("date = ?", DAY)))
        .isEqualTo("[2024-01-31,1,null] [2024-01-31,2,new]");
    assertThat(table.detail().properties())
        .containsEntry("delta.dataSkippingStatsColumns", "`the key`");
    assertRefused(
        () -> table.alter().dropColumn("date").execute(),
        InvalidOperationException.class,
        "partitioned");
    assertRefused(
        () -> table.alter().renameColumn("name", "DATE").execute(),
        SchemaMismatchException.class,
        "twice");
    assertRefused(
        () -> table.alter().unsetProperty("delta.columnMapping.mode").execute(),
        InvalidOperationException.class,
        "cannot change");
    assertThat(table.optimize().purge().execute().filesRemoved()).isEqualTo(1);
    assertThat(table.optimize().purge().execute().filesRemoved()).isZero();
  }

  @Test
  void fieldIdsFromAnotherTableNeverMixColumnsUp() throws IOException {
    DeltaTable other =
        DeltaTable.create(root.resolve("other"))
            .rows(rows("x INT, y INT, z INT", 1, 2, 3))
            .execute();
    other.alter().setProperty("delta.columnMapping.mode", "name").execute();
    other.overwrite(other.scan()).execute();
    Files.copy(
        root.resolve("other").resolve(files(other).get(0).path()),
        Files.createDirectory(folder).resolve("with-ids.parquet"));

    DeltaTable table = DeltaTable.convert(folder.toString()).execute();
    table.alter().moveColumnFirst("y").setProperty("delta.columnMapping.mode", "name").execute();
    table.update().set("z", "30").execute();
    assertThat(text(table)).isEqualTo("[2,1,30]");
  }

  @Test
  void theLogUsesPhysicalNames() {
    DeltaTable table =
        define(SCHEMA, "columnMapping.mode", "name")
            .partitionBy("day")
            .rows(rows(SCHEMA, 1, "a", DAY))
            .execute();
    assertThat(table.detail().partitionColumns()).containsExactly("day");
    assertThat(files(table).get(0).partitionValues().keySet())
        .singleElement()
        .matches(name -> name.startsWith("col-"));
    assertThat(files(table).get(0).stats()).contains("\"col-").doesNotContain("\"id\"");
    assertThat(text(table)).isEqualTo("[1,a,2024-01-31]");
  }

  @Test
  void typesWidenWithoutARewrite() {
    String schema = "id INT, day DATE, list ARRAY<DECIMAL(3,1)>";
    DeltaTable table = define(schema).rows(rows(schema, 1, DAY, List.of(1.5))).execute();
    assertRefused(
        () -> table.alter().widenColumn("id", "BIGINT").execute(),
        InvalidOperationException.class,
        "delta.enableTypeWidening");
    table
        .alter()
        .setProperty("delta.enableTypeWidening", "true")
        .widenColumn("day", "TIMESTAMP_NTZ")
        .widenColumn("list.element", "DECIMAL(20,2)")
        .execute();
    table.append(rows("id BIGINT", 1L << 40)).mergeSchema().execute();
    assertThat(text(table)).isEqualTo("[1,2024-01-31T00:00,[1.50]] [1099511627776,null,null]");
    assertThat(table.schema().field("list").metadata().toString())
        .contains("fromType=decimal(3,1), toType=decimal(20,2), fieldPath=element");
    assertRefused(
        () -> table.alter().widenColumn("id", "INT").execute(),
        SchemaMismatchException.class,
        "not wider");
  }

  @Test
  void constraintsHoldForOldAndNewRows() {
    DeltaTable table =
        define(SCHEMA, "columnMapping.mode", "name").rows(rows(SCHEMA, 1, null, DAY)).execute();
    assertRefused(
        () -> table.alter().addConstraint("big", "id > 5").execute(),
        ConstraintViolationException.class,
        "constraint big (id > 5)",
        "id = 1");
    assertRefused(
        () -> table.alter().setNotNull("name").execute(),
        ConstraintViolationException.class,
        "NOT NULL on name");
    table.alter().addConstraint("small", "id < 5").execute();
    assertRefused(
        () -> table.append(rows("id INT", (Object) null)).execute(),
        ConstraintViolationException.class,
        "constraint small");
    assertRefused(
        () -> table.update().set("id", "9").execute(),
        ConstraintViolationException.class,
        "id = 9",
        "day = 2024-01-31");
    assertRefused(
        () -> table.upsert(rows(SCHEMA, 7, "x", DAY), "id").execute(),
        ConstraintViolationException.class,
        "constraint small");
    assertRefused(
        () -> table.alter().dropColumn("id").execute(),
        InvalidOperationException.class,
        "constraint small");
    table.alter().dropConstraint("SMALL").execute();
    assertThat(table.update().set("id", "9").execute().rowsUpdated()).isEqualTo(1);
  }

  @Test
  void rulesThatOthersSetAreKeptOrStopTheWrite() {
    Field guarded =
        new Field("x", Primitive.INTEGER)
            .withMetadata("delta.invariants", "{\"expression\":{\"expression\":\"x > 3\"}}");
    DeltaTable table =
        DeltaTable.create(folder)
            .schema(
                StructType.of(guarded, new Field("list", new ArrayType(Primitive.INTEGER, false))))
            .execute();
    assertRefused(
        () -> table.append(rows("x INT", 3)).execute(),
        ConstraintViolationException.class,
        "invariant on x (x > 3)");
    assertRefused(
        () -> table.append(rows("x INT, list ARRAY<INT>", 4, Arrays.asList(1, null))).execute(),
        ConstraintViolationException.class,
        "NOT NULL inside list");

    Transaction other = table.log().begin();
    other.setMetadata(
        other.metadata().withProperty("delta.constraints.exotic", "soundex(x) = 'a'"));
    other.commit(new Operation("ADD CONSTRAINT"));
    assertRefused(
        () -> table.append(rows("x INT", 4)).execute(),
        InvalidExpressionException.class,
        "constraint exotic",
        "`soundex`");
    table.alter().dropConstraint("exotic").execute();
    assertThat(table.append(rows("x INT", 4)).execute().rowsWritten()).isEqualTo(1);
  }

  @Test
  void generatedDefaultAndIdentityColumns() {
    DeltaTable table =
        define(
                "id BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY -2), day DATE, year INT GENERATED ALWAYS AS (YEAR(day)), state STRING DEFAULT 'new'")
            .partitionBy("year")
            .execute();
    table.append(rows("day DATE", DAY)).execute();
    table
        .merge(rows("day DATE, year INT", DAY.plusDays(1), 2024), "t.day = s.day")
        .whenNotMatched()
        .insertAll()
        .execute();
    table.update().set("day", "add_months(day, 12)").where("id = 10").execute();
    assertThat(text(table)).isEqualTo("[10,2025-01-31,2025,new] [8,2024-02-01,2024,new]");
    assertThat(table.scan().where("day >= '2025-01-01'").report().filesSkippedByPartition())
        .isEqualTo(1);
    assertRefused(
        () -> table.append(rows("day DATE, year INT", DAY, 1999)).execute(),
        ConstraintViolationException.class,
        "`year` is YEAR(day)");
    assertRefused(
        () -> table.append(rows("id BIGINT", 1)).execute(),
        ConstraintViolationException.class,
        "IDENTITY");
    assertRefused(
        () -> table.update().set("id", "1").execute(),
        ConstraintViolationException.class,
        "identity");
  }
}
