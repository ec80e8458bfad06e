package dev.silt.sql;

/**
 * What a {@link CopyInto} did.
 *
 * @param version the table's version afterwards; unchanged if no file was new or had been touched
 * @param filesSkipped the files that were found and not loaded, mostly as they had been before
 * @param report the rows and files that did not load as they are
 */
public record CopyResult(
    long version, long rowsLoaded, long filesLoaded, long filesSkipped, LoadReport report) {
  /** The result of a load with nothing to report. */
  public CopyResult(long version, long rowsLoaded, long filesLoaded, long filesSkipped) {
    this(version, rowsLoaded, filesLoaded, filesSkipped, LoadReport.CLEAN);
  }
}
