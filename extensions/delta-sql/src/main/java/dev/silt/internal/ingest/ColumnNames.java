package dev.silt.internal.ingest;

import dev.silt.internal.util.Names;
import dev.silt.types.StructType;
import java.util.Collection;
import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Matches the names in a file with columns. */
final class ColumnNames {
  private static final Pattern GAP = Pattern.compile("[\\h,;{}()\\n\\r=]+(?=.)");
  private static final Pattern ILLEGAL = Pattern.compile("[,;{}()=]");
  private static final Pattern ESCAPED = Pattern.compile("[\\h\\s,;{}()=]");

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
    int own = exact >= 0 ? exact : schema.indexOf(escaped(name));
    return own >= 0 ? own : schema.indexOf(legal(name));
  }

  /**
   * What a name goes by in a record that has others. Of those that would make one new column, such
   * as {@code e f} and {@code e_f}, all but the plainest are escaped. If the column is known,
   * nothing tells which of them filled it, so they stay as they are and their reader refuses them.
   */
  static String beside(String name, Collection<String> others, StructType known) {
    String legal = legal(name);
    Comparator<String> plainness =
        Comparator.comparing((String one) -> !one.equals(legal(one)))
            .thenComparing(String::length)
            .thenComparing(String.CASE_INSENSITIVE_ORDER);
    return closePosition(known, name) < 0
            && others.stream()
                .anyMatch(
                    other ->
                        legal(other).equalsIgnoreCase(legal) && plainness.compare(other, name) < 0)
        ? escaped(name)
        : name;
  }

  /** A legal name that follows from this one alone, so that later loads find its column again. */
  private static String escaped(String name) {
    return ESCAPED
        .matcher(name)
        .replaceAll(found -> "_x%02X".formatted((int) found.group().charAt(0)));
  }

  static String bare(String name) {
    return Names.lower(legal(name)).replace("_", "");
  }

  /** The name without the characters that only a table with column mapping allows. */
  static String legal(String name) {
    return ILLEGAL.matcher(GAP.matcher(name.strip()).replaceAll("_")).replaceAll("");
  }
}
