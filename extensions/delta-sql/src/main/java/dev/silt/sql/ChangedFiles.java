package dev.silt.sql;

/** What a load does with a file that it has loaded before and that now has other content. */
public enum ChangedFiles {
  /** Loads the new files, and then fails with the changed file's name. */
  FAIL,
  /** Deletes the file's earlier rows and loads it, if they can still be told from other rows. */
  REPLACE,
  /** Loads it as a new file, beside its earlier rows. */
  ADD,
  /** Keeps the earlier rows, and passes over this content from now on. */
  IGNORE
}
