package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** JSON objects one after another, or in arrays. */
final class JsonRecords implements Records {
  private final TextFile file;
  private final JsonParser parser;
  private final Scalar scalar = new Scalar();
  private final List<SerializedString> usualKeys = new ArrayList<>();
  private long line = 1;

  JsonRecords(TextFile file) throws IOException {
    this.file = file;
    TextFile.Content content = file.openContent();
    try {
      parser =
          content.encoding().equals(UTF_8)
              ? Json.FACTORY.createParser(content.bytes())
              : Json.FACTORY.createParser(content.text());
    } catch (IOException | RuntimeException e) {
      content.close();
      throw e;
    }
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
    for (int key = 0; token != null && nextKey(key); key++) {
      String name = parser.currentName();
      JsonToken value = parser.nextToken();
      cells.accept(
          name,
          value.isScalarValue() && value != JsonToken.VALUE_NULL
              ? scalar.of(parser)
              : JsonText.read(parser));
    }
    return token != null;
  }

  /**
   * Records mostly have the keys of the first, and to confirm a key is faster than to look it up.
   */
  private boolean nextKey(int position) throws IOException {
    if (position < usualKeys.size()) {
      return parser.nextFieldName(usualKeys.get(position))
          || parser.currentToken() == JsonToken.FIELD_NAME;
    }
    String name = parser.nextFieldName();
    if (name != null) {
      usualKeys.add(new SerializedString(name));
    }
    return name != null;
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
