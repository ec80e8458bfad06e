package dev.silt.internal.parquet;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.skip.MinMax;
import dev.silt.types.Primitive;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Texts that differ late, or only by trailing zero bytes, where words are compared for speed. */
class SimilarTextsTest {
  @Test
  void boundsAndDictionariesTellThemApart() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      String start = "p".repeat(random.nextInt(20));
      List<String> texts =
          Stream.generate(
                  () ->
                      start.substring(random.nextInt(30) == 0 ? start.length() / 2 : 0)
                          + random
                              .ints(random.nextInt(12), 0, 5)
                              .mapToObj(i -> "\0\0\0aé".substring(i, i + 1))
                              .collect(joining()))
              .limit(1 + random.nextInt(60))
              .toList();
      Vector values = Vectors.of(Primitive.STRING, texts.toArray());
      MinMax bounds = new MinMax();
      bounds.add(values);
      assertThat(bounds.lower(100).get(0)).isEqualTo(Collections.min(texts));
      assertThat(bounds.upper(100).get(0)).isEqualTo(Collections.max(texts));

      Dictionary dictionary = new Dictionary(Primitive.STRING);
      int[] ids = new int[texts.size()];
      dictionary.encode(values, ids, 0);
      List<String> distinct = texts.stream().distinct().toList();
      assertThat(ids).isEqualTo(texts.stream().mapToInt(distinct::indexOf).toArray());
    }
  }
}
