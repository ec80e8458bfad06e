package dev.silt.internal.ingest;

/** One of two ways to write dates, or numbers. */
enum Convention {
  DAY_FIRST("the day first"),
  MONTH_FIRST("the month first"),
  DECIMAL_COMMA("a decimal comma"),
  DECIMAL_POINT("a decimal point");

  private final String words;

  Convention(String words) {
    this.words = words;
  }

  Convention opposite() {
    return switch (this) {
      case DAY_FIRST -> MONTH_FIRST;
      case MONTH_FIRST -> DAY_FIRST;
      case DECIMAL_COMMA -> DECIMAL_POINT;
      case DECIMAL_POINT -> DECIMAL_COMMA;
    };
  }

  @Override
  public String toString() {
    return words;
  }
}
