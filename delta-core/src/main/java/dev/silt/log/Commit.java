package dev.silt.log;

import dev.silt.action.CommitInfo;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * One entry of a table's history, in Delta Spark's terms.
 *
 * @param timestamp the time by which time travel finds this version
 * @param operation such as {@code WRITE} or {@code MERGE}; empty if the writer gave none
 * @param info all that the writer recorded
 */
public record Commit(
    long version,
    Instant timestamp,
    String operation,
    Map<String, String> parameters,
    Map<String, String> metrics,
    CommitInfo info) {
  /** What the user attached to the commit. */
  public Optional<String> userMetadata() {
    return Optional.ofNullable(info.text("userMetadata"));
  }

  @Override
  public String toString() {
    return version + " " + timestamp + " " + operation + " " + parameters + " " + metrics;
  }
}
