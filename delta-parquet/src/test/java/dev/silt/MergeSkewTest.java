package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.errors.AmbiguousMergeException;
import dev.silt.errors.InvalidValueException;
import dev.silt.log.SiltConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A MERGE does the same whether or not it spills, however its keys are spread. */
class MergeSkewTest extends TableFixture {
  private static final long ROOMY = 1 << 28;
  private static final long TINY = 1000;

  record Entry(long id, Integer k, int n, String text) {}

  private static List<Entry> entries(
      Random random, int firstId, int count, IntFunction<Integer> key) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Entry(firstId + i, key.apply(i), random.nextInt(500), "t" + i % 97))
        .toList();
  }

  /** A third of the rows have one key, and some have none. */
  private static Integer skewed(Random random, int heavy) {
    int kind = random.nextInt(9);
    return kind == 0 ? null : Integer.valueOf(kind < 4 ? heavy : random.nextInt(40_000));
  }

  private static SiltConfig config(long budget) {
    return SiltConfig.defaults().withParallelism(4).withMemoryBudget(budget);
  }

  private static void assertAllGivenBack(SiltConfig config) {
    assertThat(config.memoryUsage().working() + config.memoryUsage().buffered()).isZero();
  }

  /** Merges in memory and spilled, checks that nothing differs, and returns the rows. */
  private List<Entry> mergeBothWays(
      List<Entry> target, boolean vectors, Function<DeltaTable, Merge> merge) {
    List<List<Object>> outcomes = new ArrayList<>();
    for (long budget : new long[] {ROOMY, TINY}) {
      folder = root.resolve("t" + budget);
      DeltaTable made =
          define(
                  "id BIGINT, k INT, n INT, text STRING",
                  "enableDeletionVectors",
                  String.valueOf(vectors),
                  "enableChangeDataFeed",
                  "true",
                  "enableRowTracking",
                  "true")
              .execute();
      for (int i = 0; i < 3; i++) {
        int size = target.size() / 3;
        made.append(Rows.of(Entry.class, target.subList(i * size, (i + 1) * size))).execute();
      }
      SiltConfig config = config(budget);
      MergeResult result = merge.apply(DeltaTable.open(folder.toString(), config)).execute();
      assertAllGivenBack(config);
      DeltaTable table = DeltaTable.open(folder);
      outcomes.add(
          List.of(
              List.of(result.rowsUpdated(), result.rowsDeleted(), result.rowsInserted()),
              table.history(1).get(0).metrics().get("numTargetRowsCopied"),
              text(table),
              text(table.scan().where("id < ?", target.size()).withRowIds()),
              table
                  .changes()
                  .fromVersion(result.version())
                  .rows()
                  .map(row -> row.get("id") + " " + row.get("n") + " " + row.get("_change_type"))
                  .sorted()
                  .toList()));
    }
    assertThat(outcomes.get(1).equals(outcomes.get(0))).isTrue();
    return DeltaTable.open(folder).scan().toList(Entry.class);
  }

  @ParameterizedTest
  @CsvSource({
    "t.k = s.k, 7, false",
    "t.k = s.k, -1, true",
    "t.k <=> s.k AND t.n > s.n + 490, 7, true",
    "t.k = s.k AND t.n = 499 - s.n % 3 * s.n, 7, false",
    "t.k > s.k AND t.k < s.k + 2, -5, false",
    "t.k = s.k OR t.id = s.k, -1, true"
  })
  void manySourceRowsOfOneKeyDeleteOrAreInserted(String on, int heavy, boolean vectors) {
    Random random = new Random(on.hashCode());
    List<Entry> target = entries(random, 0, 1500, i -> skewed(random, 7));
    List<Entry> source = entries(random, 100_000, 45_000, i -> skewed(random, heavy));
    List<Entry> after =
        mergeBothWays(
            target,
            vectors,
            table ->
                table
                    .merge(Rows.of(Entry.class, source), on)
                    .whenMatched()
                    .delete()
                    .whenNotMatched()
                    .insertAll()
                    .whenNotMatchedBySource("t.n % 2 = 0")
                    .update(Map.of("n", "-t.n")));
    assertThat(after.stream().filter(row -> row.id() < target.size()).count()).isBetween(1L, 1499L);
    assertThat(after.stream().map(Entry::id).filter(id -> id >= 100_000).toList())
        .isNotEmpty()
        .hasSizeLessThan(source.size())
        .isSorted();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manyTargetRowsOfOneKeyGetTheirPartnersValues(boolean vectors) {
    Random random = new Random(3);
    List<Entry> target = entries(random, 0, 30_000, i -> skewed(random, 7));
    List<Entry> source = entries(random, 100_000, 30_000, i -> (i * 7919) % 30_000);
    Map<Integer, Entry> byKey = new HashMap<>();
    source.forEach(row -> byKey.put(row.k(), row));
    List<Entry> expected = new ArrayList<>();
    for (Entry row : target) {
      Entry partner = byKey.get(row.k());
      if (partner == null) {
        expected.add(row);
      } else if (row.n() < 200) {
        expected.add(new Entry(row.id(), row.k(), partner.n(), row.text()));
      } else if (row.n() >= 210) {
        expected.add(new Entry(row.id(), row.k(), row.n(), "s" + partner.id()));
      }
    }
    List<Entry> after =
        mergeBothWays(
            target,
            vectors,
            table ->
                table
                    .merge(Rows.of(Entry.class, source), "t.k = s.k")
                    .whenMatched("t.n < 200")
                    .update(Map.of("n", "s.n"))
                    .whenMatched("t.n < 210")
                    .delete()
                    .whenMatched()
                    .update(Map.of("text", "concat('s', s.id)")));
    assertThat(after).hasSameSizeAs(expected);
    assertThat(Set.copyOf(after).equals(Set.copyOf(expected))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(longs = {ROOMY, TINY})
  void aSecondMatchIsFoundHoweverFarFromTheFirst(long budget) {
    DeltaTable.create(folder).rows(Rows.of(Entry.class, List.of(new Entry(1, 7, 5, "")))).execute();
    SiltConfig config = config(budget);
    DeltaTable table = DeltaTable.open(folder.toString(), config);
    Rows source = Rows.of(Entry.class, entries(new Random(1), 0, 40_000, i -> 7));
    Map.of(
            "t.k = s.k",
            "k = 7",
            "t.k = s.k AND s.id % 39990 = t.n",
            "k = 7",
            "(s.id - t.n) % 39990 = 0",
            "as row 39996 of the source")
        .forEach(
            (on, culprit) ->
                assertRefused(
                    () -> table.merge(source, on).whenMatched().updateAll().execute(),
                    AmbiguousMergeException.class,
                    culprit));
    assertRefused(
        () -> table.upsert(source, "k").execute(), AmbiguousMergeException.class, "several rows");
    assertAllGivenBack(config);
  }

  @ParameterizedTest
  @CsvSource({"false, 268435456", "false, 1000", "true, 268435456", "true, 1000"})
  void aLargeFileIsEditedInPartsAndKeepsItsOrder(boolean vectors, long budget) {
    Random random = new Random(5);
    List<Item> before =
        Stream.iterate(0L, id -> id < 3000, id -> id + 1)
            .map(
                id ->
                    new Item(
                        id,
                        random
                            .ints(6000, 'A', 'z')
                            .collect(
                                StringBuilder::new,
                                StringBuilder::appendCodePoint,
                                StringBuilder::append)
                            .toString()))
            .toList();
    // A small budget makes small row groups.
    DeltaTable.create(folder.toString(), config(1 << 20))
        .property("delta.enableDeletionVectors", String.valueOf(vectors))
        .rows(Rows.of(Item.class, before))
        .execute();
    SiltConfig config = config(budget);
    DeltaTable table = DeltaTable.open(folder.toString(), config);
    assertThat(files(table)).singleElement().matches(file -> file.size() > 12 << 20);
    assertRefused(
        () -> table.update().set("id", "5 / (id - 2)").execute(),
        InvalidValueException.class,
        "zero");
    table.update().set("id", "-id").where("id % 500 = 1").execute();
    table.delete().where("id BETWEEN 1002 AND 1400").execute();
    table
        .merge(items(0, 3000), "t.id = s.id AND s.id % 3 = 0")
        .whenMatched()
        .update(Map.of("name", "s.name"))
        .execute();
    assertAllGivenBack(config);
    List<Item> expected =
        before.stream()
            .filter(item -> item.id() < 1002 || item.id() > 1400)
            .map(item -> item.id() % 500 == 1 ? new Item(-item.id(), item.name()) : item)
            .map(
                item ->
                    item.id() >= 0 && item.id() % 3 == 0
                        ? new Item(item.id(), "n" + item.id())
                        : item)
            .toList();
    List<Item> after = DeltaTable.open(folder).scan().toList(Item.class);
    assertThat(after).hasSameSizeAs(expected);
    assertThat(vectors ? Set.copyOf(after).equals(Set.copyOf(expected)) : after.equals(expected))
        .isTrue();
  }

  @Test
  void identityValuesRiseInTheOrderOfTheSource() {
    define("id BIGINT, serial BIGINT GENERATED ALWAYS AS IDENTITY").execute();
    DeltaTable table = DeltaTable.open(folder.toString(), config(ROOMY));
    table
        .merge(items(0, 300_000), "t.id = s.id")
        .whenNotMatched()
        .insert(Map.of("id", "s.id"))
        .execute();
    assertThat(table.scan().where("serial = id + 1").count()).isEqualTo(300_000);
  }
}
