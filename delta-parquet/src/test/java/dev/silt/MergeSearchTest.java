package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.errors.AmbiguousMergeException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MERGE conditions that are no plain equality. */
class MergeSearchTest extends TableFixture {
  record Target(long id, Integer k, Integer x, Integer y) {}

  record Band(long id, Integer k, Integer low, Integer high) {}

  private static Integer number(Random random, int bound) {
    return random.nextInt(12) == 0 ? null : random.nextInt(bound);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "t.x BETWEEN s.low AND s.high",
        "s.k = 1 AND t.k > 0 AND abs(t.x - s.low) < 3",
        "s.low > t.x AND s.low < 0 OR t.x = s.high AND s.k = 1",
        "s.low > t.x AND s.low < t.y",
        "t.x <= s.high AND s.low < t.y AND t.id % 2 = s.id % 2",
        "t.k = s.k AND t.x >= s.low AND t.x < s.high",
        "t.k <=> s.k AND t.x > s.low + 900",
        "t.x > s.low + 800 AND t.y > s.high + 800",
        "string(t.x) BETWEEN string(s.low) AND string(s.high) AND t.x / 2 >= s.low / 2",
        "t.x = s.low OR t.y = s.high OR t.x = s.high",
        "t.k = s.k AND (t.x IN (s.low, s.high) OR t.y BETWEEN s.low AND s.high)",
        "(t.k = s.k OR (s.k IS NULL AND t.k IS NULL)) AND t.x = s.low",
        "(t.k = s.k OR t.k IS NULL) AND t.x = s.low",
        "s.k != 0 AND t.x < 100 / s.k AND t.y > s.low",
        "t.k != 0 AND s.low < 100 / t.k"
      })
  void searchingFindsWhatTestingEveryPairDoes(String condition) {
    Random random = new Random(1);
    List<Target> targets =
        LongStream.range(0, 700)
            .mapToObj(
                id -> {
                  Integer x = number(random, 1000);
                  return new Target(
                      id, number(random, 3), x, x == null ? null : x + random.nextInt(9));
                })
            .toList();
    List<Band> bands =
        LongStream.range(1000, 1091)
            .mapToObj(
                id -> {
                  Integer low = number(random, 1000);
                  return new Band(
                      id,
                      number(random, 3),
                      low,
                      low == null
                          ? number(random, 1000)
                          : Integer.valueOf(low + random.nextInt(9) - 1));
                })
            .toList();
    List<String> results =
        Stream.of(condition, "coalesce(" + condition + ", false)")
            .map(
                on -> {
                  DeltaTable table =
                      DeltaTable.create(folder)
                          .orReplace()
                          .rows(Rows.of(Target.class, targets))
                          .execute();
                  MergeResult result =
                      table
                          .merge(Rows.of(Band.class, bands), on)
                          .whenMatched()
                          .delete()
                          .whenNotMatched()
                          .insert(Map.of("id", "s.id"))
                          .execute();
                  assertThat(result.rowsDeleted()).isBetween(1L, 699L);
                  return text(table);
                })
            .toList();
    assertThat(results.get(0)).isEqualTo(results.get(1));
  }

  @Test
  void aPairThatMeetsTwoOperandsOfAnOrMatchesOnce() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 9)).execute();
    assertThat(
            table
                .merge(items(2, 9), "t.id = s.id OR t.name = s.name")
                .whenMatched()
                .updateAll()
                .execute()
                .rowsUpdated())
        .isEqualTo(7);
    assertRefused(
        () ->
            table
                .merge(items(2, 9), "t.id = s.id OR t.id = s.id + 1")
                .whenMatched()
                .updateAll()
                .execute(),
        AmbiguousMergeException.class,
        "Several source rows");
  }
}
