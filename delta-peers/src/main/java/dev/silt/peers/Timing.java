package dev.silt.peers;

import java.nio.file.Path;
import java.util.Locale;

/**
 * What one engine did in one workload.
 *
 * @param seconds the times of the runs after the warm-up, sorted
 * @param heap the most live heap, in MiB
 * @param table where the last run worked
 */
record Timing(double[] seconds, long heap, String answer, Path table) {
  double median() {
    return median(seconds);
  }

  static double median(double[] seconds) {
    return seconds[seconds.length / 2];
  }

  @Override
  public String toString() {
    return format(seconds);
  }

  /** The median of sorted times, and their range as a share of it. */
  static String format(double[] seconds) {
    double spread = 100 * (seconds[seconds.length - 1] - seconds[0]) / median(seconds);
    return String.format(Locale.ROOT, "%.3f", median(seconds))
        + (seconds.length == 1 ? "" : " (" + Math.round(spread) + " %)");
  }
}
