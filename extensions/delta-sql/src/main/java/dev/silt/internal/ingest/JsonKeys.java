package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Json;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The keys of JSON records. Records mostly have them in one order, and to confirm the bytes of a
 * key is faster than to look it up.
 */
final class JsonKeys {
  private final Map<String, Key> known = new HashMap<>();

  /** Stands before the first key of each record. */
  final Key start = new Key("", "");

  /** A key as it is spelled, from its quote to the colon. */
  static final class Key {
    final String name;
    final int length;

    /** The key that followed this one last. */
    @Nullable Key next;

    private Records.@Nullable Taker taker;
    private final long[] words;
    private final long lastMask;

    private Key(String name, String spelling) {
      this.name = name;
      byte[] bytes = spelling.getBytes(UTF_8);
      length = bytes.length;
      words = new long[(length + 7) / Long.BYTES];
      Arrays.setAll(words, i -> Bytes.head(bytes, i * Long.BYTES, length - i * Long.BYTES));
      lastMask = -1L >>> (-length * Byte.SIZE);
    }

    Records.Taker taker(Function<String, Records.Taker> columns) {
      if (taker == null) {
        taker = columns.apply(name);
      }
      return taker;
    }

    boolean isAt(byte[] text, int at, int limit) {
      if (length > limit - at) {
        return false;
      }
      int last = words.length - 1;
      long difference = (Bytes.getLong(text, at + last * Long.BYTES) & lastMask) ^ words[last];
      for (int i = 0; i < last; i++) {
        difference |= Bytes.getLong(text, at + i * Long.BYTES) ^ words[i];
      }
      return difference == 0;
    }
  }

  Key of(String spelling) throws IOException {
    Key key = known.get(spelling);
    if (key == null) {
      try (JsonParser parser = Json.FACTORY.createParser(("{" + spelling + "0}").getBytes(UTF_8))) {
        parser.nextToken();
        key = new Key(parser.nextFieldName(), spelling);
      } catch (JsonProcessingException e) {
        throw new BrokenText(e);
      }
      known.put(spelling, key);
    }
    return key;
  }
}
