package dev.silt.internal.ingest;

import java.util.List;

/** What the start of a file says about a number such as 1.234, where its column does not tell. */
enum Points {
  /** The file is as programs write it. */
  DECIMAL,
  /** The point marks decimals, unless the column has a decimal comma somewhere. */
  LIKELY_DECIMAL,
  /** The point may just as well mark thousands. */
  UNCLEAR;

  /** Spreadsheets separate by semicolons where the comma marks decimals. */
  static Points of(char separator, List<CsvRow> rows) {
    boolean point = false;
    boolean comma = false;
    for (CsvRow row : rows) {
      for (String cell : row.cells()) {
        int dot = cell.indexOf('.');
        // With one point and no comma, a cell can only show a decimal point.
        if (cell.indexOf(',') >= 0 || (dot >= 0 && (!point || cell.lastIndexOf('.') > dot))) {
          Spelling number = NumberSpellings.of(cell.strip());
          point |= number != null && number.shown() == Convention.DECIMAL_POINT;
          comma |= number != null && number.shown() == Convention.DECIMAL_COMMA;
        }
      }
    }
    if (comma) {
      return point && separator != ';' ? LIKELY_DECIMAL : UNCLEAR;
    }
    return point || separator == ',' ? DECIMAL : separator == ';' ? UNCLEAR : LIKELY_DECIMAL;
  }
}
