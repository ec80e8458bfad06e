package dev.silt.internal.table;

import dev.silt.internal.parquet.Codec;
import dev.silt.internal.util.Names;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The names of the Parquet files that Silt writes. Spark, Kernel, delta-rs and Trino each use
 * another form, so a name tells whose statistics a file has, also after another engine's
 * checkpoint.
 */
public final class FileNames {
  private static final Pattern DATA_FILE =
      Pattern.compile("part-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\\.\\w+\\.parquet");

  private FileNames() {}

  /** A new name for a file of rows, or of the change data feed. */
  public static String next(boolean changes, Codec codec) {
    return (changes ? "cdc-" : "part-")
        + UUID.randomUUID()
        + "."
        + Names.lower(codec.name())
        + ".parquet";
  }

  /** Whether Silt wrote the data file at a path. */
  public static boolean isOurs(String path) {
    return DATA_FILE.matcher(path).region(path.lastIndexOf('/') + 1, path.length()).matches();
  }
}
