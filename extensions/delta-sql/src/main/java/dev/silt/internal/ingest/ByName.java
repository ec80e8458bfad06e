package dev.silt.internal.ingest;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Something for each column of a file. It first tries the column that the last record had in the
 * same place. Not thread-safe.
 */
final class ByName<T> {
  private final Function<String, T> make;
  private final Map<String, T> known = new HashMap<>();
  private String[] names = {};
  private Object[] values = {};
  private int place;

  ByName(Function<String, T> make) {
    this.make = make;
  }

  /** For the next column of a record. A scanner passes the very same strings for each. */
  @SuppressWarnings({"ReferenceEquality", "unchecked"})
  T of(String name) {
    int at = place++;
    if (at >= names.length || names[at] != name) {
      lookUp(at, name);
    }
    return (T) values[at];
  }

  private void lookUp(int at, String name) {
    if (at >= names.length) {
      names = Arrays.copyOf(names, 2 * at + 1);
      values = Arrays.copyOf(values, names.length);
    }
    names[at] = name;
    values[at] = known.computeIfAbsent(name, make);
  }

  void endRecord() {
    place = 0;
  }
}
