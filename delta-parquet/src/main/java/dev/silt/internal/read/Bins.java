package dev.silt.internal.read;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Shares out files among tasks. */
public final class Bins {
  private static final long MIN_BYTES = 4 << 20;
  private static final long MAX_BYTES = 128 << 20;

  private Bins() {}

  /**
   * Cuts the files into so many runs of about equal size, or more or fewer if those would be huge
   * or tiny.
   */
  public static <T> List<List<T>> pack(List<T> files, ToLongFunction<T> size, int tasks) {
    long wanted =
        Math.max(
            MIN_BYTES,
            Math.min(MAX_BYTES, files.stream().mapToLong(size).sum() / Math.max(1, tasks)));
    List<List<T>> bins = new ArrayList<>();
    long room = 0;
    for (T file : files) {
      if (room <= 0) {
        bins.add(new ArrayList<>());
        room = wanted;
      }
      bins.get(bins.size() - 1).add(file);
      room -= size.applyAsLong(file);
    }
    return bins;
  }
}
