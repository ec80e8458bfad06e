package dev.silt.types;

/** The types that take no parameters. */
public enum Primitive implements DataType {
  /** The type of a bare NULL. */
  VOID("VOID"),
  BOOLEAN("BOOLEAN"),
  BYTE("TINYINT"),
  SHORT("SMALLINT"),
  INTEGER("INT"),
  LONG("BIGINT"),
  FLOAT("FLOAT"),
  DOUBLE("DOUBLE"),
  STRING("STRING"),
  BINARY("BINARY"),
  DATE("DATE"),
  /** An instant, to the microsecond. */
  TIMESTAMP("TIMESTAMP"),
  /** A date and time of day with no zone, to the microsecond. */
  TIMESTAMP_NTZ("TIMESTAMP_NTZ"),
  /** Semi-structured data; see {@link Variant}. */
  VARIANT("VARIANT");

  private final String sql;

  Primitive(String sql) {
    this.sql = sql;
  }

  @Override
  public String toString() {
    return sql;
  }
}
