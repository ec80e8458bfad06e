package dev.silt.peers;

import dev.silt.internal.util.Names;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The options that are lists, such as {@code jobs=scan,merge}. */
final class Choices {
  private Choices() {}

  /** The names that an option lists, or without it all that are known. */
  static List<String> of(Map<String, String> options, String option, Collection<String> known) {
    List<String> chosen = List.of(options.getOrDefault(option, String.join(",", known)).split(","));
    for (String name : chosen) {
      if (!known.contains(name)) {
        throw Names.unknown("choice of " + option, name, new LinkedHashSet<>(known));
      }
    }
    return chosen;
  }

  static List<Integer> processors(Map<String, String> options) {
    return Stream.of(options.getOrDefault("processors", "2,32").split(","))
        .map(Integer::valueOf)
        .toList();
  }
}
