package dev.silt.internal.ingest;

import dev.silt.internal.types.Values;
import java.io.IOException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** JSON objects one after another, or in arrays. */
final class JsonRecords implements Records {
  private static final int SAMPLE_LINES = 100;

  /** To read on before a record is cheaper than to find that it is cut short. */
  private static final int USUAL_BYTES = 1 << 12;

  private final TextFile file;
  private final TextWindow text;
  private final JsonScanner scanner;

  /** Whether each line is a record, so that a broken one spoils no other. */
  private final boolean byLines;

  private Place place = Place.OUTSIDE;
  private long line = 1;
  private long nextLine = 1;
  private @Nullable String spelling;
  private @Nullable String flaw;

  /** Where the text is in an array of records. */
  private enum Place {
    OUTSIDE,
    AT_START,
    AFTER_RECORD,
    AFTER_COMMA
  }

  JsonRecords(TextFile file, TextWindow text, boolean byLines) {
    this.file = file;
    this.text = text;
    this.byLines = byLines;
    scanner = new JsonScanner(text);
  }

  /**
   * Reads by lines only where bad records are kept; and not an array, or objects that span lines.
   */
  static JsonRecords of(TextFile file) throws IOException {
    boolean byLines = file.options().badRecordsPath() != null && hasRecordsAsLines(file);
    return new JsonRecords(file, file.open(), byLines);
  }

  private static boolean hasRecordsAsLines(TextFile file) throws IOException {
    try (JsonRecords sample = new JsonRecords(file, file.open(), true)) {
      if (sample.text.has(1) && sample.text.bytes[sample.text.position] == '[') {
        return false;
      }
      while (sample.line < SAMPLE_LINES && sample.next((name, value) -> {})) {
        if (sample.flaw == null && sample.spelling != null && sample.spelling.startsWith("{")) {
          return true;
        }
      }
      return false;
    }
  }

  @Override
  public boolean next(BiConsumer<String, @Nullable Object> cells) throws IOException {
    if (!(byLines ? nextLine() : nextObject())) {
      return false;
    }
    if (flaw == null) {
      scanner.passOn(cells);
    }
    return true;
  }

  private boolean nextObject() throws IOException {
    if (!findRecord()) {
      return false;
    }
    if (text.bytes[text.position] != '{') {
      String found = text.text(text.position, Math.min(text.limit, text.position + USUAL_BYTES));
      throw file.malformed(
          line,
          "a record must be a JSON object, and this is %s. Correct the file."
              .formatted(Values.abbreviate(found.lines().findFirst().orElseThrow())));
    }
    text.has(Math.min(USUAL_BYTES, text.bytes.length / 8));
    while (!scanner.scan(text.limit, !text.ended)) {
      file.checkLength(line, scanner.lastKey(), scanner.lastLength());
      text.more();
    }
    nextLine += scanner.lineBreaks();
    place = place == Place.OUTSIDE ? place : Place.AFTER_RECORD;
    return true;
  }

  /** Passes over white space, and the brackets and commas of an array. False at the end. */
  private boolean findRecord() throws IOException {
    for (; text.has(2) || text.has(1); text.position++) {
      byte next = text.bytes[text.position];
      line = nextLine;
      if (JsonScanner.isSpace(next)) {
        nextLine += text.lineBreaks(text.position, text.position + 1);
      } else if (next == '[' && place == Place.OUTSIDE) {
        place = Place.AT_START;
      } else if (next == ']' && (place == Place.AT_START || place == Place.AFTER_RECORD)) {
        place = Place.OUTSIDE;
      } else if (place != Place.AFTER_RECORD) {
        return true;
      } else if (next == ',') {
        place = Place.AFTER_COMMA;
      } else {
        throw new BrokenText(
            "Expected a comma or a closing bracket, but found " + text.describe(text.position));
      }
    }
    if (place != Place.OUTSIDE) {
      throw new BrokenText("The text ends inside an array");
    }
    return false;
  }

  private boolean nextLine() throws IOException {
    while (text.has(1)) {
      line = nextLine++;
      int end = text.lineEnd();
      spelling = text.text(text.position, end);
      boolean blank = spelling.isBlank();
      flaw = blank ? null : scanLine(end);
      // The window already holds the line break, so this leaves the record where it is.
      text.skipLine();
      if (!blank) {
        return true;
      }
    }
    return false;
  }

  /** Returns what is wrong with the line, if anything is. */
  private @Nullable String scanLine(int end) throws IOException {
    try {
      return !isBlankUpTo(end)
              && text.bytes[text.position] == '{'
              && scanner.scan(end, false)
              && isBlankUpTo(end)
          ? null
          : "the line is not one JSON object";
    } catch (BrokenText e) {
      return e.getMessage();
    }
  }

  private boolean isBlankUpTo(int end) {
    while (text.position < end && JsonScanner.isSpace(text.bytes[text.position])) {
      text.position++;
    }
    return text.position == end;
  }

  @Override
  public long line() {
    return line;
  }

  @Override
  public @Nullable String flaw() {
    return flaw;
  }

  @Override
  public @Nullable String text() {
    return spelling;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
