package dev.silt.types;

import dev.silt.errors.InvalidExpressionException;

/** An exact number of up to {@code precision} digits, {@code scale} of them after the point. */
public record DecimalType(int precision, int scale) implements DataType {
  public static final int MAX_PRECISION = 38;

  /**
   * Checks the digits.
   *
   * @throws InvalidExpressionException unless the precision is 1 to 38, and the scale 0 to the
   *     precision
   */
  public DecimalType {
    if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
      throw new InvalidExpressionException(
          "DECIMAL(%s,%s) is not a type. Use a precision of 1 to 38 and a scale of 0 to the precision."
              .formatted(precision, scale));
    }
  }

  /** Whether every value fits a {@code long} when unscaled. */
  public boolean isCompact() {
    return precision <= 18;
  }

  @Override
  public String toString() {
    return "DECIMAL(" + precision + "," + scale + ")";
  }
}
