package dev.silt.log;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a commit tells the history about itself.
 *
 * @param name such as {@code WRITE}
 * @param userMetadata free text from the user
 */
public record Operation(
    String name,
    Map<String, String> parameters,
    Map<String, Long> metrics,
    @Nullable String userMetadata) {
  public Operation(String name) {
    this(name, Map.of(), Map.of(), null);
  }
}
