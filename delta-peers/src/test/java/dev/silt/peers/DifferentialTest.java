package dev.silt.peers;

import static dev.silt.peers.Engines.query;
import static dev.silt.peers.Engines.spark;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.Create;
import dev.silt.DeltaTable;
import dev.silt.RowForm;
import dev.silt.Rows;
import dev.silt.internal.sql.SqlText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs one seeded sequence of operations on three tables: by Silt, by Spark, and by the two in
 * turn. The system property silt.seed gives other sequences.
 */
@Tag("peers")
class DifferentialTest {
  private static final long SEED = Long.getLong("silt.seed", 1);
  private static final int STEPS = 10;
  private static final String COLUMNS =
      "id BIGINT NOT NULL, part INT, amount INT, label STRING, twice BIGINT GENERATED ALWAYS AS (id * 2)";
  private static final String SOURCE = "id BIGINT, part INT, amount INT, label STRING";
  private static final Map<String, String> FEATURES =
      Map.of(
          "vectors",
          "delta.enableDeletionVectors=true",
          "feed",
          "delta.enableChangeDataFeed=true",
          "names",
          "delta.columnMapping.mode=name",
          "ids",
          "delta.columnMapping.mode=id",
          "rows",
          "delta.enableRowTracking=true",
          "times",
          "delta.enableInCommitTimestamps=true",
          "v2",
          "delta.checkpointPolicy=v2",
          "structs",
          "delta.checkpoint.writeStatsAsStruct=true,delta.checkpoint.writeStatsAsJson=false");

  @TempDir Path root;
  private SplittableRandom random;
  private long nextId;

  /** The same operation for either engine. {@code @} in the SQL stands for the table. */
  private record Step(String sql, Consumer<DeltaTable> silt) {}

  @ParameterizedTest
  @ValueSource(
      strings = {
        "partitioned feed",
        "vectors feed rows",
        "partitioned vectors names v2 structs",
        "ids rows times feed partitioned",
        "clustered vectors times structs"
      })
  void bothEnginesAgree(String features) {
    random = new SplittableRandom(SEED * 31 + features.hashCode());
    DeltaTable ours = create("ours", features);
    DeltaTable theirs = create("theirs", features);
    DeltaTable shared = create("shared", features);
    List<Long> versions = new ArrayList<>();
    List<List<String>> states = new ArrayList<>();
    for (int turn = 0; turn < STEPS; turn++) {
      Step step = turn < 2 ? insert() : next(features);
      Map<Long, Long> rowIds = features.contains("rows") ? rowIds(shared) : Map.of();
      List<Long> before = Stream.of(ours, theirs, shared).map(DeltaTable::version).toList();
      step.silt.accept(ours);
      spark().sql(step.sql.replace("@", name(theirs)));
      if (turn % 2 == 0) {
        spark().sql(step.sql.replace("@", name(shared)));
      } else {
        step.silt.accept(shared);
      }

      List<String> expected = query("SELECT * FROM " + name(theirs));
      assertThat(Stream.of(ours, theirs, shared))
          .as(step.sql)
          .allSatisfy(
              table ->
                  assertThat(RowForm.lines(table.scan())).as(table.location()).isEqualTo(expected));
      versions.add(ours.version());
      states.add(expected);
      if (features.contains("feed")) {
        assertThat(changes(ours, before.get(0)))
            .as(step.sql)
            .isEqualTo(changes(theirs, before.get(1)))
            .isEqualTo(changes(shared, before.get(2)));
      }
      if (features.contains("rows") && !step.sql.contains("REPLACE")) {
        assertThat(rowIds(shared))
            .as(step.sql)
            .allSatisfy((id, rowId) -> assertThat(rowId).isEqualTo(rowIds.getOrDefault(id, rowId)));
      }
    }
    for (int i = 0; i < versions.size(); i++) {
      assertThat(query("SELECT * FROM " + name(ours) + " VERSION AS OF " + versions.get(i)))
          .isEqualTo(states.get(i));
      assertThat(RowForm.lines(ours.scan().versionAsOf(versions.get(i)))).isEqualTo(states.get(i));
    }
    assertThat(Engines.validate(Path.of(ours.location()))).isEqualTo(ours.version() / 3 * 3);
    Engines.validate(Path.of(shared.location()));
    Stream.of(ours, theirs, shared).forEach(table -> compareReaders(table, features));
  }

  private static void compareReaders(DeltaTable table, String features) {
    Engines.agreed(Path.of(table.location()));
    if (features.contains("feed")) {
      assertThat(RowForm.lines(table.changes()))
          .as(table.location())
          .isEqualTo(query("SELECT * FROM table_changes('" + name(table) + "', 0)"));
    }
    if (features.contains("rows")) {
      assertThat(RowForm.lines(table.scan().select("id").withRowIds()))
          .as(table.location())
          .isEqualTo(
              query(
                  "SELECT id, _metadata.row_id, _metadata.row_commit_version FROM " + name(table)));
      assertThat(rowIds(table).values()).doesNotHaveDuplicates();
    }
  }

  private DeltaTable create(String folder, String features) {
    Create create =
        DeltaTable.create(root.resolve(folder))
            .schema(COLUMNS)
            .property("delta.checkpointInterval", "3")
            .property("delta.constraints.known", "id >= 0");
    Stream.of(features.split(" ", -1))
        .filter(FEATURES::containsKey)
        .flatMap(feature -> Stream.of(FEATURES.get(feature).split(",", -1)))
        .forEach(setting -> create.property(setting.split("=", -1)[0], setting.split("=", -1)[1]));
    return (features.contains("partitioned")
            ? create.partitionBy("part")
            : create.clusterBy(
                features.contains("clustered") ? new String[] {"amount", "id"} : new String[0]))
        .execute();
  }

  private static String name(DeltaTable table) {
    return Peer.table(Path.of(table.location()));
  }

  private static Map<Long, Long> rowIds(DeltaTable table) {
    return table.scan().withRowIds().toList().stream()
        .collect(Collectors.toMap(row -> row.getLong("id"), row -> row.getLong("_row_id")));
  }

  /** The changes after a version, without their versions and times. */
  private static List<String> changes(DeltaTable table, long after) {
    return RowForm.lines(table.changes().fromVersion(after + 1)).stream()
        .map(line -> line.replaceFirst(",\\d+,\"[^\"]*\"]$", "]"))
        .sorted()
        .toList();
  }

  private Step next(String features) {
    String condition =
        pick(
            "amount < 30",
            "id % 3 = 1",
            "part = 1",
            "label IS NULL OR amount > 80",
            "part IN (0, 2) AND label LIKE 'b%'",
            "id BETWEEN 5 AND 25");
    return switch (random.nextInt(10)) {
      case 0 -> insert();
      case 1, 2 ->
          new Step(
              "DELETE FROM @ WHERE " + condition,
              table -> table.delete().where(condition).execute());
      case 3, 4 -> {
        String[] set =
            pick("amount=amount + 7", "part=(part + 1) % 3", "label=concat(label, '!')")
                .split("=", 2);
        yield new Step(
            "UPDATE @ SET " + set[0] + " = " + set[1] + " WHERE " + condition,
            table -> table.update().set(set[0], set[1]).where(condition).execute());
      }
      case 5, 6, 7 -> merge();
      case 8 -> {
        List<Map<String, Object>> rows = rows(nextId, 6);
        nextId += 6;
        String range = "id >= " + (nextId - 12);
        yield new Step(
            "INSERT INTO @ REPLACE WHERE " + range + " SELECT *, id * 2 FROM " + values(rows),
            table -> table.overwrite(Rows.ofMaps(SOURCE, rows)).where(range).execute());
      }
      default ->
          features.contains("clustered") || random.nextBoolean()
              ? new Step("OPTIMIZE @", table -> table.optimize().execute())
              : new Step(
                  "OPTIMIZE @ ZORDER BY (amount)",
                  table -> table.optimize().zOrderBy("amount").execute());
    };
  }

  private Step insert() {
    List<Map<String, Object>> rows = rows(nextId, 20);
    nextId += 20;
    return new Step(
        "INSERT INTO @ (id, part, amount, label) SELECT * FROM " + values(rows),
        table -> table.append(Rows.ofMaps(SOURCE, rows)).execute());
  }

  private Step merge() {
    List<Map<String, Object>> rows = rows(nextId - 15, 20);
    nextId += 5;
    String on = pick("t.id = s.id", "t.id >= s.id AND t.id < s.id + 1");
    String stale = "t.amount > " + random.nextInt(60, 110);
    return new Step(
        "MERGE INTO @ t USING "
            + values(rows)
            + " ON "
            + on
            + " WHEN MATCHED AND s.amount < 20 THEN DELETE"
            + " WHEN MATCHED AND s.label IS NOT NULL THEN UPDATE SET amount = t.amount + s.amount, part = s.part WHEN NOT MATCHED AND s.amount > 10 THEN"
            + " INSERT (id, part, amount, label) VALUES (s.id, s.part, s.amount, s.label) WHEN NOT MATCHED BY SOURCE AND "
            + stale
            + " THEN UPDATE SET amount = 0",
        table ->
            table
                .merge(Rows.ofMaps(SOURCE, rows), on)
                .whenMatched("s.amount < 20")
                .delete()
                .whenMatched("s.label IS NOT NULL")
                .update(Map.of("amount", "t.amount + s.amount", "part", "s.part"))
                .whenNotMatched("s.amount > 10")
                .insertAll()
                .whenNotMatchedBySource(stale)
                .update(Map.of("amount", "0"))
                .execute());
  }

  private List<Map<String, Object>> rows(long firstId, int count) {
    return LongStream.range(firstId, firstId + count)
        .mapToObj(
            id -> {
              Map<String, Object> row = new LinkedHashMap<>();
              row.put("id", id);
              row.put("part", random.nextInt(8) == 0 ? null : random.nextInt(3));
              row.put("amount", random.nextInt(8) == 0 ? null : random.nextInt(100));
              row.put("label", pick("a", "b", "bb", null));
              return row;
            })
        .toList();
  }

  private static String values(List<Map<String, Object>> rows) {
    return rows.stream()
        .map(
            row ->
                SqlText.of("(BIGINT(?), INT(?), INT(?), STRING(?))", row.values().toArray())
                    .toString())
        .collect(joining(", ", "(SELECT * FROM VALUES ", " AS v(id, part, amount, label)) s"));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
