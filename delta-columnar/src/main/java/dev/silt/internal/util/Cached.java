package dev.silt.internal.util;

import org.jspecify.annotations.Nullable;

/** A value that a {@link Memory} takes away when its bytes are needed. */
public final class Cached<T> {
  final Memory.Entry entry;
  private final Memory memory;
  private volatile @Nullable T value;

  Cached(Memory memory, T value) {
    this.memory = memory;
    this.value = value;
    entry = memory.new Entry(this, Memory.Use.CACHE);
  }

  /** Returns null if the value was given up. */
  public @Nullable T get() {
    memory.touch(entry);
    return value;
  }

  /** Gives the value up, as when it is out of date. */
  public void drop() {
    evict();
    memory.add(entry, -entry.bytes());
  }

  void evict() {
    value = null;
  }
}
