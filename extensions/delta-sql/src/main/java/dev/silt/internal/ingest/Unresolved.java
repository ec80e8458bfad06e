package dev.silt.internal.ingest;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The files that have changed since they were loaded, and about which the user must decide. */
public final class Unresolved {
  private static final int MAX_NAMED = 10;

  private final Set<String> paths = new TreeSet<>();

  /** Those whose earlier rows cannot be deleted. */
  private final Set<String> mingled = new TreeSet<>();

  void add(String path, boolean replaceable) {
    paths.add(path);
    if (!replaceable) {
      mingled.add(path);
    }
  }

  boolean has(String path) {
    return paths.contains(path);
  }

  public List<String> paths() {
    return List.copyOf(paths);
  }

  /**
   * Names the files and the ways out; null if there are none.
   *
   * @param option where the option changedFiles is set
   * @param otherWay how to get rid of rows that cannot be replaced, as the rest of a sentence
   */
  public @Nullable String complaint(String option, String otherWay) {
    if (paths.isEmpty()) {
      return null;
    }
    String fact = paths.size() == 1 ? "has changed since it was" : "have changed since they were";
    String replace =
        mingled.equals(paths) ? "" : "replace puts the new rows in place of the earlier ones, ";
    String complaint =
        "%s %s loaded, and the new content is not in the table. Choose with %s: %sadd loads a changed file as a new one beside its earlier rows, and ignore keeps just the earlier rows."
            .formatted(listed(paths), fact, option, replace);
    return mingled.isEmpty()
        ? complaint
        : "%s The earlier rows of %s cannot be told from other rows, or the table is append-only. To replace them, %s."
            .formatted(complaint, listed(mingled), otherWay);
  }

  private static String listed(Set<String> some) {
    return some.stream().limit(MAX_NAMED).collect(Collectors.joining(", "))
        + (some.size() > MAX_NAMED ? " and %s more files".formatted(some.size() - MAX_NAMED) : "");
  }
}
