package dev.silt.internal.util;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidExpressionException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Quotes SQL names, and suggests the right one for a mistyped one. */
public final class Names {
  private static final int MAX_LISTED = 20;

  private Names() {}

  /** Returns the name as SQL needs it: in backticks unless it is a plain word. */
  public static String quote(String name) {
    boolean plain =
        !name.isEmpty()
            && !Character.isDigit(name.charAt(0))
            && name.chars().allMatch(c -> c == '_' || (c < 128 && Character.isLetterOrDigit(c)));
    return plain ? name : backticks(name);
  }

  public static String backticks(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String quote(List<String> path) {
    return path.stream().map(Names::quote).collect(joining("."));
  }

  public static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** Returns one text for all the names that {@link String#equalsIgnoreCase} takes for the same. */
  public static String fold(String name) {
    StringBuilder folded = new StringBuilder(name.length());
    for (int i = 0; i < name.length(); i += Character.charCount(name.codePointAt(i))) {
      folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(name.codePointAt(i))));
    }
    return folded.toString();
  }

  public static InvalidExpressionException unknown(
      String kind, String name, Collection<String> known) {
    return new InvalidExpressionException(
        "There is no %s `%s`. %s".formatted(kind, name, suggestion(name, known)));
  }

  /** Returns a sentence with the nearest known name or, if none is near, the known ones. */
  public static String suggestion(String name, Collection<String> known) {
    Optional<String> nearest =
        known.stream()
            .filter(candidate -> Math.abs(candidate.length() - name.length()) <= 64)
            .min(Comparator.comparingInt(candidate -> distance(lower(name), lower(candidate))))
            .filter(
                candidate ->
                    distance(lower(name), lower(candidate)) <= Math.max(2, name.length() / 2));
    if (nearest.isPresent()) {
      return "Did you mean `" + nearest.get() + "`?";
    }
    String listed = known.stream().limit(MAX_LISTED).collect(joining(", "));
    return known.isEmpty()
        ? "None can be used here."
        : "Choose from " + listed + (known.size() > MAX_LISTED ? " and more." : ".");
  }

  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < b.length(); j++) {
        int replace = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replace, Math.min(row[j], row[j + 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
