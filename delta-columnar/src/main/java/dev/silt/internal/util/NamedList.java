package dev.silt.internal.util;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.function.Function;

/** An immutable list that finds an item by its name, in a time that its length does not change. */
public final class NamedList<T> extends AbstractList<T> implements RandomAccess, Serializable {
  private static final long serialVersionUID = 1;

  private final List<T> items;
  private final Lazy<Map<String, Integer>> exact;
  private final Lazy<Map<String, Integer>> folded;

  private NamedList(List<T> items, Function<T, String> name) {
    this.items = items;
    exact = new Lazy<>(() -> positions(items, name));
    folded = new Lazy<>(() -> positions(items, name.andThen(Names::fold)));
  }

  /** Copies a list, unless it is one of these already. */
  public static <T> NamedList<T> of(List<T> items, Function<T, String> name) {
    return items instanceof NamedList<T> named ? named : new NamedList<>(List.copyOf(items), name);
  }

  private static <T> Map<String, Integer> positions(List<T> items, Function<T, String> name) {
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < items.size(); i++) {
      positions.putIfAbsent(name.apply(items.get(i)), i);
    }
    return positions;
  }

  /** Returns the first position of a name, or -1. The exact spelling wins over other cases. */
  public int find(String name) {
    Integer position = exact.get().get(name);
    return position != null ? position : folded.get().getOrDefault(Names.fold(name), -1);
  }

  @Override
  public T get(int index) {
    return items.get(index);
  }

  @Override
  public int size() {
    return items.size();
  }

  /** Serializes as a plain list. */
  private Object writeReplace() {
    return items;
  }
}
