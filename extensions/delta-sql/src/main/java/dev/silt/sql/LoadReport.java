package dev.silt.sql;

import java.util.List;
import java.util.stream.Stream;

/**
 * Where a load differs from storing every row of every new file as it is.
 *
 * @param rowsDropped malformed rows that {@code DROPMALFORMED} or {@code badRecordsPath} left out
 * @param rowsNulled malformed rows that {@code PERMISSIVE} loaded without some of their values
 * @param rowsRescued rows that have a value in the column for rescued data
 * @param rowsReplaced the earlier rows of changed files, which were deleted
 * @param corruptFiles the files that were skipped because they are bad; the next load tries them
 *     again
 * @param unfinishedFiles the files that are still being written, which a later load takes
 * @param notes sentences that explain the load, such as why a file was skipped
 */
public record LoadReport(
    long rowsDropped,
    long rowsNulled,
    long rowsRescued,
    long rowsReplaced,
    List<String> corruptFiles,
    List<String> unfinishedFiles,
    List<String> notes) {
  /** Nothing to report. */
  public static final LoadReport CLEAN =
      new LoadReport(0, 0, 0, 0, List.of(), List.of(), List.of());

  /** The report of two loads together. */
  public LoadReport plus(LoadReport other) {
    return new LoadReport(
        rowsDropped + other.rowsDropped,
        rowsNulled + other.rowsNulled,
        rowsRescued + other.rowsRescued,
        rowsReplaced + other.rowsReplaced,
        union(corruptFiles, other.corruptFiles),
        union(unfinishedFiles, other.unfinishedFiles),
        union(notes, other.notes));
  }

  private static List<String> union(List<String> some, List<String> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }
}
