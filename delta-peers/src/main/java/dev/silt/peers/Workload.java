package dev.silt.peers;

import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One job, as each engine does it. Silt comes first.
 *
 * @param target the ratio to reach
 * @param start the dataset to work on; for a write, each run gets a fresh copy, or a new folder if
 *     this is empty
 * @param vectors whether deletion vectors are on
 */
record Workload(
    String name, double target, String start, boolean writes, boolean vectors, List<Run> runs) {
  /** Silt with its default codec. As {@code Silt} it writes snappy, as Spark does. */
  static final String ZSTD = "Silt, zstd";

  /**
   * One engine's way.
   *
   * @param timed does the job on a table, and returns a query's answer
   * @param answer gives the answer from the table and what {@code timed} returned
   */
  record Run(
      String engine, Function<Path, Object> timed, BiFunction<Path, Object, Object> answer) {}
}
