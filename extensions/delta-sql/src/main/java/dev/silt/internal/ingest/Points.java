package dev.silt.internal.ingest;

import java.util.List;

/**
 * What the start of a file says about a number such as 1.234, where its column does not tell.
 *
 * @param point whether some cell shows a decimal point
 * @param comma whether some cell shows a decimal comma
 */
record Points(char separator, boolean point, boolean comma) {
  /** A file as programs write it. */
  static final Points DECIMAL = new Points(',', true, false);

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
    return new Points(separator, point, comma);
  }

  /** Whether the file shows that its points mark decimals, whatever other files do. */
  boolean areDecimal() {
    return point && !comma;
  }

  /** Whether only the commas between its cells suggest so. */
  boolean arePresumedDecimal() {
    return !point && !comma && separator == ',';
  }

  /** Whether they do unless the column has a decimal comma somewhere. */
  boolean areLikelyDecimal() {
    return !suggestsDecimalCommas() && (point || !comma);
  }

  /** Spreadsheets separate by semicolons where the comma marks decimals. */
  boolean suggestsDecimalCommas() {
    return separator == ';';
  }
}
