package dev.silt.pipeline;

import dev.silt.errors.DeltaException;
import dev.silt.sql.LoadReport;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run did to one dataset. In a continuous run the figures are totals.
 *
 * @param kind {@code streaming table}, {@code materialized view} or {@code view}
 * @param reads the pipeline's datasets that it reads
 * @param rows how many rows were written
 * @param dropped how many an expectation dropped
 * @param late how many came after the watermark had passed them; a row counts for each window that
 *     it missed
 * @param expectations its own, and those of the views that it reads
 * @param files the rows and files of its {@code read_files} that did not load as they are
 */
public record TableResult(
    String name,
    String kind,
    List<String> reads,
    State state,
    long rows,
    long dropped,
    long late,
    List<Quality> expectations,
    LoadReport files,
    Duration time,
    @Nullable DeltaException error) {
  /** How far a dataset has come. */
  public enum State {
    WAITING,
    RUNNING,
    /** Only new input was processed. */
    UPDATED,
    /** It was made from all its input. */
    RECOMPUTED,
    /** There was nothing new. */
    UNCHANGED,
    FAILED,
    /** A table that it reads has failed. */
    BLOCKED,
    /** It is a view or was not chosen, or the run was stopped first. */
    NOT_RUN
  }

  /** How many rows met an expectation of a dataset, and how many broke it. */
  public record Quality(String dataset, String name, long passed, long failed) {}
}
