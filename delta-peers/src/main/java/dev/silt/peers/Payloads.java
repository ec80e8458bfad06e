package dev.silt.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.silt.Rows;
import dev.silt.internal.util.Bytes;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** So many rows, each with a text of so many bytes that hardly compresses. None is ever kept. */
record Payloads(int bytes, long count) {
  record Item(long id, long amount, String text) {
    long hash() {
      return Bytes.mix(Bytes.mix(id * 31 + amount) + text.hashCode());
    }
  }

  /** The rows from one id up to another. Each edition has other texts. */
  Stream<Item> items(long from, long to, int edition) {
    return LongStream.range(from, to)
        .mapToObj(id -> new Item(id, Bytes.mix(id) & 0xfffff, text(id + edition * (1L << 40))));
  }

  Stream<Item> items() {
    return items(0, count, 0);
  }

  private String text(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    byte[] text = new byte[bytes + 8];
    for (int at = 0; at < bytes; at += 8) {
      Bytes.putLong(text, at, (random.nextLong() & 0x3f3f3f3f3f3f3f3fL) + 0x3030303030303030L);
    }
    return new String(text, 0, bytes, ISO_8859_1);
  }

  static Rows rows(Stream<Item> items) {
    return Rows.of(Item.class, items);
  }

  /** Depends on every value, and not on the order of the rows. */
  static long checksum(Stream<Item> items) {
    try (items) {
      return items.mapToLong(Item::hash).sum();
    }
  }
}
