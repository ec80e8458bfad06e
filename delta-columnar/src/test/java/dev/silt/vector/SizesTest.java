package dev.silt.vector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.types.ArrayType;
import dev.silt.types.Primitive;
import java.util.List;
import org.junit.jupiter.api.Test;

class SizesTest {
  private static final String LARGE = "x".repeat(100_000);

  @Test
  void rowsAreCountedByTheirOwnBytes() {
    Vector texts = Vectors.of(Primitive.STRING, "a", "b", LARGE, null, "c", LARGE, LARGE);
    assertThat(texts.rowsWithin(0, 1000)).isEqualTo(2);
    assertThat(texts.rowsWithin(2, 1000)).isEqualTo(1);
    assertThat(texts.rowsWithin(2, 150_000)).isEqualTo(3);
    assertThat(texts.rowsWithin(0, Long.MAX_VALUE)).isEqualTo(7);
    assertThat(texts.rowsWithin(7, 1000)).isZero();
    assertThat(Vectors.repeat(texts, 2, 1000).rowsWithin(0, 550_000)).isEqualTo(5);
    Vector lists =
        Vectors.of(new ArrayType(Primitive.STRING), List.of("a"), null, List.of("b", LARGE));
    assertThat(lists.rowsWithin(0, 1000)).isEqualTo(2);
  }

  @Test
  void compactingLetsGoOfOtherRows() {
    Vector texts = Vectors.of(Primitive.STRING, "a", LARGE, null);
    Vector some = texts.take(new int[] {0, 2});
    assertThat(some.byteSize()).isGreaterThan(100_000);
    assertThat(some.compact().byteSize()).isLessThan(200);
    assertThat(some.compact().get(0)).isEqualTo("a");
    assertThat(some.compact().get(1)).isNull();
    assertThat(texts.compact()).isSameAs(texts);
  }

  @Test
  void joiningDoesNotCopyARepeatedValueForEachRow() {
    Vector repeated = Vectors.repeat(Vectors.of(Primitive.STRING, LARGE), 0, 10);
    Vector distinct = Vectors.of(Primitive.STRING, (Object[]) "abcdefghijklmnopq".split(""));
    Vector all = Vectors.concat(Primitive.STRING, List.of(repeated, distinct));
    assertThat(all.byteSize()).isLessThan(110_000);
    assertThat(all.get(9)).isEqualTo(LARGE);
    assertThat(all.get(11)).isEqualTo("b");
  }
}
