package dev.silt.internal.ingest;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.types.Values;
import org.jspecify.annotations.Nullable;

/**
 * A date or a number as a file spells it, and as a program would.
 *
 * @param one what it is by {@code convention}, or null if it cannot be read so
 * @param other the same by the opposite convention
 */
record Spelling(String text, Convention convention, @Nullable String one, @Nullable String other) {
  /** Whether the two conventions make it two values, as they do 02/04/2024 and 1,234. */
  boolean isAmbiguous() {
    return one != null && other != null && !one.equals(other);
  }

  /** Whether it is ambiguous, and yet a number as programs write it, such as 1.234. */
  boolean isPlainToo() {
    return isAmbiguous() && text.equals(other);
  }

  /** The convention that it proves, as 25/03/2024 and 1,5 do. */
  @Nullable Convention shown() {
    return other == null ? convention : one == null ? convention.opposite() : null;
  }

  /** Its reading by a convention, or the only one that it has. */
  String by(Convention chosen) {
    return requireNonNull(other == null || (one != null && chosen == convention) ? one : other);
  }

  /** Its reading by a convention; or, if it goes against that, the text as it is. */
  String onlyBy(Convention given) {
    return shown() == given.opposite() ? text : by(given);
  }

  /** Two sentences on an ambiguous one: why it is so, and the way out. */
  String doubt() {
    return "%s may have %s or %s. %s"
        .formatted(
            Values.abbreviate(text),
            convention == Convention.DAY_FIRST ? "its day" : "a decimal mark",
            convention == Convention.DAY_FIRST ? "its month first" : "a thousands separator",
            wayOut());
  }

  String wayOut() {
    return "Say which with the option "
        + (convention != Convention.DAY_FIRST
            ? "decimalSeparator."
            : text.indexOf(':') < 0
                ? "dateFormat, such as 'd/M/yyyy'."
                : "timestampFormat, such as 'd/M/yyyy H:mm'.");
  }
}
