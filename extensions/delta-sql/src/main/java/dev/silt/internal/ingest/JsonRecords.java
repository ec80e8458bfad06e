package dev.silt.internal.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.silt.internal.util.Json;
import dev.silt.vector.Values;
import java.io.IOException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** JSON objects one after another, or in arrays. */
final class JsonRecords implements Records {
  private final TextFile file;
  private final JsonParser parser;
  private long line = 1;

  JsonRecords(TextFile file) throws IOException {
    this.file = file;
    parser = Json.FACTORY.createParser(file.open());
  }

  @Override
  public boolean next(BiConsumer<String, @Nullable Object> cells) throws IOException {
    JsonToken token;
    try {
      do {
        token = parser.nextToken();
      } while (token == JsonToken.END_ARRAY
          || (token == JsonToken.START_ARRAY && parser.getParsingContext().getNestingDepth() == 1));
    } finally {
      line = parser.currentTokenLocation().getLineNr();
    }
    if (token != null && token != JsonToken.START_OBJECT) {
      throw file.malformed(
          line,
          "a record must be a JSON object, and this is "
              + Values.abbreviate(parser.getText())
              + ". Correct the file.");
    }
    for (String name = token == null ? null : parser.nextFieldName();
        name != null;
        name = parser.nextFieldName()) {
      parser.nextToken();
      cells.accept(name, JsonText.read(parser));
    }
    return token != null;
  }

  @Override
  public long line() {
    return line;
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
