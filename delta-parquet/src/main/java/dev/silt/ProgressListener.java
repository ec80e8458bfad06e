package dev.silt;

/** Hears how far a long operation is. Calls come from its threads, one at a time. */
@FunctionalInterface
public interface ProgressListener {
  /**
   * {@code done} of {@code total} units of work are finished. The total grows as more is planned.
   */
  void onProgress(long done, long total);
}
