package dev.silt.action;

import dev.silt.internal.util.Json;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who made a commit and how. The protocol allows any JSON here, so members may be missing. */
public record CommitInfo(Map<String, Object> json) implements Action {
  /** Returns a member that is a string, or null. */
  public @Nullable String text(String key) {
    return json.get(key) instanceof String text ? text : null;
  }

  /** Returns a member that is a number, or null. */
  public @Nullable Long number(String key) {
    return json.get(key) instanceof Number number ? Long.valueOf(number.longValue()) : null;
  }

  /** Returns a member that is an object, with the values that are not strings as JSON text. */
  public Map<String, String> texts(String key) {
    Map<String, String> texts = new LinkedHashMap<>();
    if (json.get(key) instanceof Map<?, ?> members) {
      members.forEach(
          (name, value) -> {
            if (value != null) {
              texts.put(name.toString(), value instanceof String text ? text : Json.write(value));
            }
          });
    }
    return Collections.unmodifiableMap(texts);
  }
}
