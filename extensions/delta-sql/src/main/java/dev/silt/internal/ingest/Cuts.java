package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.silt.io.FileInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds places between the records of a large file, so that its pieces can be parsed side by side.
 */
final class Cuts {
  static final int PIECE_BYTES = 16 << 20;

  private static final int WINDOW = 1 << 18;

  /** With no comma between them, two objects can only be two records. */
  private static final Pattern BETWEEN_OBJECTS = Pattern.compile("}\\r?\\n(?=\\{)");

  private Cuts() {}

  /** A file of one JSON array stays whole. */
  static List<Long> inJson(FileInput file) throws IOException {
    List<Long> cuts = new ArrayList<>();
    for (long at = PIECE_BYTES; at + WINDOW < file.length(); at += PIECE_BYTES) {
      Matcher gap = BETWEEN_OBJECTS.matcher(window(file, at));
      if (gap.find()) {
        cuts.add(at + gap.end());
      }
    }
    return cuts;
  }

  /**
   * Follows the quotes through the whole file, as a line break between them ends no record. A quote
   * opens a cell only at its start.
   */
  static List<Long> inCsv(FileInput file, char separator) throws IOException {
    List<Long> cuts = new ArrayList<>();
    long wanted = PIECE_BYTES;
    boolean quoted = false;
    long closed = -1;
    char before = '\n';
    for (long at = window(file, 0).startsWith("\u00ef\u00bb\u00bf") ? 3 : 0;
        at + WINDOW < file.length();
        at += WINDOW) {
      String text = window(file, at);
      for (int from = 0; from < WINDOW; ) {
        int next = text.indexOf('"', from);
        int end = next < 0 ? WINDOW : next;
        for (int i = from; !quoted && i < end && at >= wanted; i++) {
          if (text.charAt(i) == '\n') {
            cuts.add(at + i + 1);
            wanted = at + PIECE_BYTES;
          }
        }
        if (next >= 0 && quoted) {
          quoted = false;
          closed = at + next + 1;
        } else if (next >= 0) {
          char last = next == 0 ? before : text.charAt(next - 1);
          quoted = last == separator || last == '\n' || last == '\r' || closed == at + next;
        }
        from = end + 1;
      }
      before = text.charAt(WINDOW - 1);
    }
    return cuts;
  }

  /** One character a byte, for the sake of String's fast search. */
  private static String window(FileInput file, long at) throws IOException {
    return new String(file.read(at, WINDOW), ISO_8859_1);
  }
}
