package dev.silt.internal.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.silt.internal.util.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** JSON with one object a line. Each line is parsed alone, so a broken one spoils no other. */
final class JsonLines implements Records {
  private static final int SAMPLE_LINES = 100;

  private final BufferedReader lines;
  private long line;
  private @Nullable String text;
  private @Nullable String flaw;

  private JsonLines(TextFile file) throws IOException {
    lines = file.open();
  }

  /**
   * Reads by lines only where bad records are kept, as it is slower; and not an array, or objects
   * that span lines.
   */
  static Records orRecords(TextFile file) throws IOException {
    return file.options().badRecordsPath() != null && hasRecordsAsLines(file)
        ? new JsonLines(file)
        : new JsonRecords(file);
  }

  private static boolean hasRecordsAsLines(TextFile file) throws IOException {
    try (JsonLines sample = new JsonLines(file)) {
      sample.lines.mark(1);
      if (sample.lines.read() == '[') {
        return false;
      }
      sample.lines.reset();
      while (sample.line < SAMPLE_LINES && sample.next((name, value) -> {})) {
        if (sample.flaw == null && sample.text != null && sample.text.startsWith("{")) {
          return true;
        }
      }
      return false;
    }
  }

  @Override
  public boolean next(BiConsumer<String, @Nullable Object> cells) throws IOException {
    do {
      text = lines.readLine();
      line++;
    } while (text != null && text.isBlank());
    if (text == null) {
      return false;
    }
    try (JsonParser parser = Json.FACTORY.createParser(text)) {
      if (parser.nextToken() == JsonToken.START_OBJECT
          && JsonText.read(parser) instanceof Map<?, ?> members
          && parser.nextToken() == null) {
        flaw = null;
        members.forEach((name, value) -> cells.accept((String) name, value));
      } else {
        flaw = "the line is not one JSON object";
      }
    } catch (JsonProcessingException e) {
      flaw = e.getOriginalMessage().replaceFirst("(?s) *\\(start marker.*", "");
    }
    return true;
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
    return text;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
