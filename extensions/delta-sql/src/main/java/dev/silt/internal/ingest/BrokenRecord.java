package dev.silt.internal.ingest;

import java.io.IOException;

/**
 * A JSON record that cannot be parsed. Its brackets cannot be trusted, so the layout tells which
 * lines are its own, lest an object inside it be taken for a record.
 */
record BrokenRecord(String text, int lines) {
  /** How far past a line the start of the next is looked for. */
  private static final int LOOK_BYTES = 256;

  /** Takes the one at a window's position, which is so far into its line. */
  static BrokenRecord take(TextWindow window, int indent) throws IOException {
    String first = line(window);
    StringBuilder text = new StringBuilder(first);
    window.skipLine();
    int lines = 1;
    for (; first.startsWith("{") && window.has(1) && goesOn(window, indent); lines++) {
      text.append('\n').append(line(window));
      window.skipLine();
      if (text.length() > TextWindow.MAX_BYTES) {
        throw new TextWindow.Full();
      }
    }
    return new BrokenRecord(text.toString().stripTrailing(), lines);
  }

  private static String line(TextWindow window) throws IOException {
    int end = window.lineEnd();
    return window.text(window.position, end);
  }

  private static boolean goesOn(TextWindow window, int indent) throws IOException {
    String line = line(window);
    String content = line.stripLeading();
    if (content.isEmpty()
        || line.length() - content.length() > indent
        || startsWithAny(content, "\",]}")) {
      return true;
    }
    int length = window.lineEnd() - window.position;
    window.has(length + LOOK_BYTES);
    int end = window.position + length;
    String following = window.text(end, Math.min(window.limit, end + LOOK_BYTES)).stripLeading();
    return content.startsWith("{")
        && (content.stripTrailing().endsWith("},") || startsWithAny(following, ",]}"));
  }

  private static boolean startsWithAny(String text, String characters) {
    return !text.isEmpty() && characters.indexOf(text.charAt(0)) >= 0;
  }
}
