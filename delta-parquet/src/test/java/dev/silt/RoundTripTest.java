package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.log.SiltConfig;
import dev.silt.types.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded properties: what is written is read, and skipping never changes a result. */
class RoundTripTest extends TableFixture {
  private static final String SCHEMA = RandomData.ALL_TYPES;

  @ParameterizedTest
  @CsvSource({
    "zstd, none, 45000",
    "snappy, name, 4097",
    "gzip, id, 1",
    "lz4, none, 3000",
    "lz4_raw, none, 500",
    "none, none, 500"
  })
  void everyTypeReadsBack(String codec, String mapping, int count) {
    List<Map<String, Object>> rows = new RandomData(count).rows(SCHEMA, 0, count);
    DeltaTable table =
        define(SCHEMA, "parquet.compression.codec", codec, "columnMapping.mode", mapping)
            .rows(Rows.ofMaps(rows))
            .execute();
    assertThat(RowForm.lines(DeltaTable.open(folder).scan()))
        .isEqualTo(RandomData.lines(SCHEMA, rows));
    // The other columns must skip to the right place, inside lists too.
    assertThat(RowForm.lines(table.scan().where("id >= ? OR id = 7", count - 3)))
        .isEqualTo(
            RandomData.lines(
                SCHEMA,
                rows.stream()
                    .filter(row -> (Long) row.get("id") >= count - 3 || (Long) row.get("id") == 7)
                    .toList()));
    assertThat(table.check()).isEmpty();
  }

  @Test
  void skippingNeverChangesAResult() {
    RandomData data = new RandomData(7);
    DeltaTable table = define(SCHEMA).partitionBy("flag").execute();
    table
        .alter()
        .addBloomFilter("text")
        .addBloomFilter("whole")
        .addBloomFilter("real")
        .addBloomFilter("wide")
        .addBloomFilter("instant")
        .execute();
    IntStream.range(0, 15)
        .forEach(file -> table.append(Rows.ofMaps(data.rows(SCHEMA, file * 6L, 6))).execute());
    List<Row> all = table.scan().toList();
    SplittableRandom random = new SplittableRandom(7);
    List<String> columns =
        table.schema().fields().stream()
            .filter(field -> !field.type().isNested())
            .map(Field::name)
            .toList();
    for (int trial = 0; trial < 300; trial++) {
      String column = columns.get(trial % columns.size());
      Object[] values =
          Stream.generate(() -> all.get(random.nextInt(all.size())).get(column)).limit(2).toArray();
      List<String> tests =
          List.of(
              "@ = ?",
              "@ < ?",
              "@ >= ?",
              "@ <> ?",
              "@ <=> ?",
              "@ IN (?)",
              "NOT @ > ?",
              "NOT @ <=> ?",
              "(@ <= ? OR point.x = 3)",
              "(@ IS NULL OR @ > ?)");
      String condition =
          (tests.get(random.nextInt(tests.size()))
                  + (random.nextBoolean() ? " AND " : " OR ")
                  + tests.get(random.nextInt(tests.size())))
              .replace("@", column);
      assertThat(
              table
                  .scan()
                  .where(condition, values)
                  .select("id")
                  .rows()
                  .map(row -> row.getLong(0))
                  .toList())
          .as(condition + Arrays.toString(values))
          .containsExactlyInAnyOrderElementsOf(
              table
                  .scan()
                  .select("id")
                  .withColumn("kept", condition, values)
                  .rows()
                  .filter(row -> Boolean.TRUE.equals(row.get(1)))
                  .map(row -> row.getLong(0))
                  .toList());
    }
  }

  /** Edits of every kind against a list in memory. */
  @ParameterizedTest
  @CsvSource({
    "false, false, false, 4000000",
    "true, false, true, 4000000",
    "false, true, true, 100000",
    "true, true, false, 100000"
  })
  void editsMatchAModel(boolean vectors, boolean partitioned, boolean tracked, long budget) {
    RandomData data = new RandomData(11);
    SplittableRandom random = new SplittableRandom(11);
    define(
            SCHEMA,
            "enableDeletionVectors",
            "" + vectors,
            "enableRowTracking",
            "" + tracked,
            "enableChangeDataFeed",
            "true",
            "checkpointInterval",
            "4")
        .partitionBy(partitioned ? new String[] {"flag"} : new String[0])
        .execute();
    DeltaTable table =
        DeltaTable.open(folder.toString(), SiltConfig.defaults().withMemoryBudget(budget));
    Map<Object, Map<String, Object>> model = new HashMap<>();
    for (int step = 0; step < 14; step++) {
      long modulus = random.nextLong(2, 40);
      switch (step == 0 ? 0 : random.nextInt(5)) {
        case 0, 1 -> {
          List<Map<String, Object>> rows =
              data.rows(SCHEMA, random.nextInt(6000), step == 0 ? 5000 : 300);
          table.upsert(Rows.ofMaps(rows), "id").execute();
          rows.forEach(row -> model.put(row.get("id"), row));
        }
        case 2 -> {
          table.delete().where("id % ? = 1", modulus).execute();
          model.keySet().removeIf(id -> (Long) id % modulus == 1);
        }
        case 3 -> {
          table
              .update()
              .set("text", "?", "step" + step)
              .set("matrix", "NULL")
              .where("id % ? = 0", modulus)
              .execute();
          for (Map<String, Object> row :
              model.values().stream()
                  .filter(each -> (Long) each.get("id") % modulus == 0)
                  .toList()) {
            row.put("text", "step" + step);
            row.put("matrix", null);
          }
        }
        default ->
            (random.nextBoolean() ? table.optimize() : table.optimize().zOrderBy("text", "real"))
                .execute();
      }
      assertThat(RowForm.lines(DeltaTable.open(folder).scan()))
          .as("step " + step)
          .isEqualTo(RandomData.lines(SCHEMA, List.copyOf(model.values())));
    }
    // Replaying the change feed gives the table.
    Map<List<Object>, Integer> net = new HashMap<>();
    table
        .changes()
        .toList()
        .forEach(
            row ->
                net.merge(
                    Arrays.asList(row.get("id"), row.get("text")),
                    row.getString("_change_type").matches("insert|update_postimage") ? 1 : -1,
                    Integer::sum));
    net.values().removeIf(count -> count == 0);
    assertThat(net)
        .isEqualTo(
            model.values().stream()
                .collect(
                    Collectors.toMap(
                        row -> Arrays.asList(row.get("id"), row.get("text")), row -> 1)));
  }

  @Test
  void aDictionaryThatOutgrowsItsLimitGivesWayMidChunk() {
    IntFunction<String> name = id -> id < 30_000 ? "few" + id % 5 : "many".repeat(20) + id;
    DeltaTable table =
        DeltaTable.create(folder)
            .rows(
                Rows.of(
                    Item.class,
                    IntStream.range(0, 90_000).mapToObj(id -> new Item(id, name.apply(id)))))
            .execute();
    assertThat(table.scan().toList(Item.class))
        .hasSize(90_000)
        .allMatch(item -> item.name().equals(name.apply((int) item.id())));
  }
}
