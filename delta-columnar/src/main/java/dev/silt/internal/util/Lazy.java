package dev.silt.internal.util;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is computed when first needed, and then kept. A failure is not kept. */
public final class Lazy<T> {
  private @Nullable Supplier<T> supplier;
  private volatile @Nullable T value;

  public Lazy(Supplier<T> supplier) {
    this.supplier = supplier;
  }

  public T get() {
    T known = value;
    return known != null ? known : compute();
  }

  /** Returns the value if it has been computed. */
  public @Nullable T peek() {
    return value;
  }

  private synchronized T compute() {
    T known = value;
    if (known == null) {
      known = requireNonNull(supplier).get();
      value = known;
      supplier = null;
    }
    return known;
  }
}
