package dev.silt.internal.expr;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.silt.internal.util.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A path of {@code get_json_object}.
 *
 * @param steps each a member's name, or an element's index as an Integer
 */
record JsonPath(List<Object> steps) {
  private static final Pattern STEP =
      Pattern.compile("\\.([^.\\[*][^.\\[]*)|\\['((?!\\*')[^']+)']|\\[(\\d{1,9})]");

  /** Takes what Spark takes. */
  private static final JsonFactory LENIENT =
      Json.FACTORY
          .rebuild()
          .disable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(
              JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .build();

  static JsonPath parse(String path) {
    List<Object> steps = new ArrayList<>();
    Matcher step = STEP.matcher(path);
    int at = 1;
    for (; path.startsWith("$") && step.region(at, path.length()).lookingAt(); at = step.end()) {
      steps.add(
          step.group(3) != null
              ? Integer.valueOf(step.group(3))
              : step.group(step.group(1) != null ? 1 : 2));
    }
    if (!path.startsWith("$") || at < path.length()) {
      throw new IllegalArgumentException(
          "the path must be like $.name['other name'][0], with no wildcard");
    }
    return new JsonPath(steps);
  }

  /** A string as it is, and all else as JSON. Null if there is none, or the text is not JSON. */
  @Nullable String find(String text) {
    try (JsonParser json = LENIENT.createParser(text)) {
      return json.nextToken() == null ? null : find(json, 0);
    } catch (JsonParseException e) {
      return null;
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** Reads the whole of the value that the parser is at. */
  private @Nullable String find(JsonParser json, int depth) throws IOException {
    if (depth == steps.size()) {
      return text(json);
    }
    if (!json.currentToken().isStructStart()) {
      return null;
    }
    String found = null;
    for (int index = 0; !json.nextToken().isStructEnd(); index++) {
      String name = json.hasToken(JsonToken.FIELD_NAME) ? json.currentName() : null;
      // A member that is null counts as missing, but such an element does not.
      boolean missing = name != null && json.nextToken() == JsonToken.VALUE_NULL;
      if (found == null && !missing && steps.get(depth).equals(name != null ? name : index)) {
        found = find(json, depth + 1);
      } else {
        json.skipChildren();
      }
    }
    return found;
  }

  private static String text(JsonParser json) throws IOException {
    if (json.hasToken(JsonToken.VALUE_STRING)) {
      return json.getText();
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator copy = LENIENT.createGenerator(text)) {
      copy.copyCurrentStructure(json);
    }
    return text.toString();
  }
}
