package dev.silt.internal.ingest;

import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the start of a file says about a number such as 1.234, where its column does not tell. */
enum Points {
  /** The file is as programs write it. */
  DECIMAL,
  /** The point marks decimals, unless the column has a decimal comma somewhere. */
  LIKELY_DECIMAL,
  /** The point may just as well mark thousands. */
  UNCLEAR;

  /** Spreadsheets separate by semicolons where the comma marks decimals. */
  static Points of(char separator, Stream<String> cells) {
    Set<Convention> shown =
        cells
            .filter(cell -> cell.indexOf(',') >= 0 || cell.indexOf('.') >= 0)
            .map(cell -> NumberSpellings.of(cell.strip()))
            .filter(Objects::nonNull)
            .map(Spelling::shown)
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    boolean point = shown.contains(Convention.DECIMAL_POINT);
    if (shown.contains(Convention.DECIMAL_COMMA)) {
      return point && separator != ';' ? LIKELY_DECIMAL : UNCLEAR;
    }
    return point || separator == ',' ? DECIMAL : separator == ';' ? UNCLEAR : LIKELY_DECIMAL;
  }
}
