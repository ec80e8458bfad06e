package dev.silt.internal.ingest;

import dev.silt.internal.util.Names;
import dev.silt.types.StructType;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Matches the names in a file with columns. */
final class ColumnNames {
  private static final Pattern GAP = Pattern.compile("[\\h,;{}()\\n\\r=]+(?=.)");
  private static final Pattern ILLEGAL = Pattern.compile("[,;{}()=]");

  private ColumnNames() {}

  /**
   * The column that a name stands for: in any letter case, or failing that without its spaces and
   * underscores.
   */
  static int position(StructType schema, String name) {
    int close = closePosition(schema, name);
    if (close >= 0) {
      return close;
    }
    String bare = bare(name);
    return IntStream.range(0, schema.size())
        .filter(i -> bare(schema.field(i).name()).equals(bare))
        .findFirst()
        .orElse(-1);
  }

  /** The column that has a name, or the one that a load would give it, in any letter case. */
  static int closePosition(StructType schema, String name) {
    int exact = schema.indexOf(name);
    return exact >= 0 ? exact : schema.indexOf(legal(name));
  }

  static String bare(String name) {
    return Names.lower(legal(name)).replace("_", "");
  }

  /** The name without the characters that only a table with column mapping allows. */
  static String legal(String name) {
    return ILLEGAL.matcher(GAP.matcher(name.strip()).replaceAll("_")).replaceAll("");
  }
}
