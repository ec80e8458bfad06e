package dev.silt.internal.ingest;

import java.util.List;
import java.util.regex.Pattern;

/**
 * One of the first rows of a CSV file, by which its layout is judged.
 *
 * @param afterGap whether an empty row comes before it
 */
record CsvRow(List<String> cells, long line, boolean afterGap) {
  private static final Pattern MISSING =
      Pattern.compile("(?i)[^\\p{L}\\d]*|#?n/?a|nan|null|none|nil|unknown|missing|tbd|\\\\N");
  private static final Pattern DATE =
      Pattern.compile("(?i)\\d{1,4}([-/.]\\d\\d?[-/.]|[- ][a-z]{3,9}[- ])\\d{1,4}([ T]\\d.*)?");
  private static final Pattern NUMBER = Pattern.compile("\\P{L}*([eE][-+]?\\d+)?");
  private static final Pattern DIGITS = Pattern.compile("\\s*[+-]?\\d[\\d.,:/ -]*");

  /** What a cell looks like. */
  enum Kind {
    MISSING,
    DATE,
    NUMBER,
    TEXT
  }

  /** Without the spaces around it, and empty past the row's end. */
  String cell(int column) {
    return column < cells.size() ? cells.get(column).strip() : "";
  }

  Kind kind(int column) {
    String cell = cell(column);
    return MISSING.matcher(cell).matches()
        ? Kind.MISSING
        : DATE.matcher(cell).matches()
            ? Kind.DATE
            : NUMBER.matcher(cell).matches() ? Kind.NUMBER : Kind.TEXT;
  }

  /** Whether a cell is written in digits, as a name seldom is. */
  boolean hasDigitsAt(int column) {
    return DIGITS.matcher(cells.get(column)).matches();
  }

  /** Whether it has a space after each separator. */
  boolean isSpaced() {
    int width = width(cells);
    return width > 1 && cells.subList(1, width).stream().allMatch(cell -> cell.startsWith(" "));
  }

  /** How many cells are not blank. */
  int filled() {
    return (int) cells.stream().filter(cell -> !cell.isBlank()).count();
  }

  /** Whether it has the cells of a header, leaving aside separators at the end of either. */
  boolean fits(CsvRow header) {
    return cells.size() >= width(header.cells) && width(cells) <= header.cells.size();
  }

  /** How many cells there are without the blank ones at the end. */
  static int width(List<String> cells) {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }
}
