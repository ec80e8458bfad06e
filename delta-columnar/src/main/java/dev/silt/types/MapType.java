package dev.silt.types;

/** Pairs of a key, which is never NULL, and a value. */
public record MapType(DataType key, DataType value, boolean valueContainsNull) implements DataType {
  /** A map whose values may be NULL. */
  public MapType(DataType key, DataType value) {
    this(key, value, true);
  }

  /** The type of one pair, as vectors and Parquet files hold it. */
  public StructType entry() {
    return StructType.of(
        new Field("key", key, false), new Field("value", value, valueContainsNull));
  }

  @Override
  public String toString() {
    return "MAP<" + key + ", " + value + ">";
  }
}
