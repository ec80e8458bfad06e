package dev.silt.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.internal.util.ByteSink;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RleTest {
  @Test
  void decodesWhatWasEncodedAtEveryWidth() {
    SplittableRandom random = new SplittableRandom(1);
    for (int width = 0; width < 32; width++) {
      for (int trial = 0; trial < 20; trial++) {
        int[] values = new int[random.nextInt(1, 500)];
        for (int at = 0, run; at < values.length; at += run) {
          run = Math.min(values.length - at, random.nextInt(4) == 0 ? random.nextInt(1, 70) : 1);
          Arrays.fill(values, at, at + run, (int) random.nextLong(1L << width));
        }
        ByteSink encoded = new ByteSink();
        RleEncoder.write(values, values.length, width, encoded);
        RleDecoder decoder = new RleDecoder(encoded.reserve(0), 0, encoded.size(), width);
        int[] decoded = new int[values.length];
        for (int at = 0, count; at < values.length; at += count) {
          count = random.nextInt(1, values.length - at + 1);
          decoder.read(decoded, at, count);
        }
        assertThat(decoded).isEqualTo(values);
      }
    }
  }

  @Test
  void refusesARunThatEndsEarly() {
    byte[] twoGroupsInOneByte = Arrays.copyOf(new byte[] {5, 1}, 10);
    assertThatThrownBy(() -> new RleDecoder(twoGroupsInOneByte, 0, 2, 3).read(new int[16], 0, 16))
        .hasMessageContaining("ends inside a run");
  }
}
