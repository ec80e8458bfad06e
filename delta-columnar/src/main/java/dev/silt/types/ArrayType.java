package dev.silt.types;

/** A list of values of one type. */
public record ArrayType(DataType element, boolean containsNull) implements DataType {
  /** An array whose elements may be NULL. */
  public ArrayType(DataType element) {
    this(element, true);
  }

  @Override
  public String toString() {
    return "ARRAY<" + element + ">";
  }
}
