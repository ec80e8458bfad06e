package dev.silt.internal.parquet;

import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Bytes;
import java.util.Arrays;

/** Encodes small integers as Parquet's mix of repeated and bit-packed runs. */
final class RleEncoder {
  private RleEncoder() {}

  static void write(int[] values, int count, int width, ByteSink out) {
    // A short run costs more in headers, and in the decoder, than it saves.
    int minRun = Math.max(8, 32 / Math.max(width, 1));
    int pending = 0;
    for (int at = 0; at < count; ) {
      int end = at + 1;
      while (end < count && values[end] == values[at]) {
        end++;
      }
      if (end - at >= minRun || end == count) {
        pack(values, pending, at, width, out);
        writeRun(values[at], end - at, width, out);
        pending = end;
        at = end;
      } else {
        // Packed runs hold groups of eight.
        at += 8;
      }
    }
    pack(values, pending, count, width, out);
  }

  static void writeRun(int value, int count, int width, ByteSink out) {
    writeHeader(count << 1, out);
    Bytes.putInt(out.reserve(4), out.size(), value);
    out.advance((width + 7) / 8);
  }

  private static void pack(int[] values, int from, int to, int width, ByteSink out) {
    if (from >= to) {
      return;
    }
    int groups = (to - from + 7) / 8;
    writeHeader(groups << 1 | 1, out);
    byte[] bytes = out.reserve((long) groups * width);
    int at = out.size();
    int end = at + groups * width;
    long word = 0;
    int bits = 0;
    for (int i = from; i < to; i++) {
      word |= (long) values[i] << bits;
      bits += width;
      if (bits >= 32) {
        Bytes.putInt(bytes, at, (int) word);
        at += 4;
        word >>>= 32;
        bits -= 32;
      }
    }
    Arrays.fill(bytes, at, end, (byte) 0);
    Bytes.putInt(bytes, at, (int) word);
    out.advance(groups * width);
  }

  private static void writeHeader(int header, ByteSink out) {
    int rest = header;
    for (; rest >= 0x80; rest >>>= 7) {
      out.write(rest | 0x80);
    }
    out.write(rest);
  }
}
