package dev.silt.types;

import java.io.Serializable;

/** The type of a column. {@code toString()} gives its SQL name. */
public sealed interface DataType extends Serializable
    permits Primitive, DecimalType, ArrayType, MapType, StructType {
  /** Whether this is TINYINT, SMALLINT, INT or BIGINT. */
  default boolean isIntegral() {
    return this == Primitive.BYTE
        || this == Primitive.SHORT
        || this == Primitive.INTEGER
        || this == Primitive.LONG;
  }

  /** Whether this is FLOAT or DOUBLE. */
  default boolean isFloating() {
    return this == Primitive.FLOAT || this == Primitive.DOUBLE;
  }

  default boolean isNumeric() {
    return isIntegral() || isFloating() || this instanceof DecimalType;
  }

  /** Whether this is TIMESTAMP or TIMESTAMP_NTZ. */
  default boolean isTimestamp() {
    return this == Primitive.TIMESTAMP || this == Primitive.TIMESTAMP_NTZ;
  }

  /** Whether this is a date or a timestamp. */
  default boolean isTemporal() {
    return this == Primitive.DATE || isTimestamp();
  }

  /** Whether values hold other values: arrays, maps, structs and variants. */
  default boolean isNested() {
    return this == Primitive.VARIANT || !(this instanceof Primitive || this instanceof DecimalType);
  }
}
