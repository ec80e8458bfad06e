package dev.silt.internal.ingest;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Something for each column of a file. It first tries the column that followed the last one before.
 * Not thread-safe.
 */
final class ByName<T> {
  private final Function<String, T> make;
  private final Map<String, Entry<T>> entries = new HashMap<>();
  private @Nullable Entry<T> last;

  private static final class Entry<T> {
    final String name;
    final T value;
    @Nullable Entry<T> next;

    Entry(String name, T value) {
      this.name = name;
      this.value = value;
    }
  }

  ByName(Function<String, T> make) {
    this.make = make;
  }

  T of(String name) {
    Entry<T> entry = last == null ? null : last.next;
    if (entry == null || !entry.name.equals(name)) {
      entry = entries.computeIfAbsent(name, key -> new Entry<>(key, make.apply(key)));
      if (last != null) {
        last.next = entry;
      }
    }
    last = entry;
    return entry.value;
  }
}
