package dev.silt.sql;

import dev.silt.errors.InvalidValueException;
import java.util.List;

/**
 * Files that were loaded before now have other content. The load has committed the new files all
 * the same. {@link CopyInto#changedFiles} decides about these.
 */
public final class ChangedFilesException extends InvalidValueException {
  private static final long serialVersionUID = 1L;

  private final transient List<String> files;
  private final transient CopyResult result;

  ChangedFilesException(String message, List<String> files, CopyResult result) {
    super(message);
    this.files = files;
    this.result = result;
  }

  /** The paths of the changed files. */
  public List<String> files() {
    return files;
  }

  /** What the load did with the other files. */
  public CopyResult result() {
    return result;
  }
}
