package dev.silt.internal.ingest;

import dev.silt.internal.util.Names;
import dev.silt.types.StructType;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Matches the names in a file with columns. */
final class ColumnNames {
  private static final Pattern GAP = Pattern.compile("[ ,;{}()\\n\\r\\t=]+(?=.)");
  private static final Pattern ILLEGAL = Pattern.compile("[,;{}()=]");

  private ColumnNames() {}

  /**
   * The column that a name stands for: in any letter case, or failing that without its spaces and
   * underscores.
   */
  static int position(StructType schema, String name) {
    int exact = schema.indexOf(name);
    return exact >= 0
        ? exact
        : IntStream.range(0, schema.size())
            .filter(i -> bare(schema.field(i).name()).equals(bare(name)))
            .findFirst()
            .orElse(-1);
  }

  static String bare(String name) {
    return Names.lower(legal(name)).replace("_", "");
  }

  /** The name without the characters that only a table with column mapping allows. */
  static String legal(String name) {
    return ILLEGAL.matcher(GAP.matcher(name.strip()).replaceAll("_")).replaceAll("");
  }
}
