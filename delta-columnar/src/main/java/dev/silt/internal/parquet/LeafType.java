package dev.silt.internal.parquet;

import static dev.silt.types.Primitive.BINARY;
import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.BYTE;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.FLOAT;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.SHORT;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static dev.silt.types.Primitive.VOID;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.expr.Casts;
import dev.silt.internal.expr.Decimals;
import dev.silt.internal.expr.Kernels;
import dev.silt.internal.types.Int128;
import dev.silt.internal.types.Types;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Names;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.vector.BytesVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import dev.silt.vector.Vectors;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * What a Parquet primitive and its annotation mean, and how its stored values become a vector's.
 */
final class LeafType {
  private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;

  private LeafType() {}

  /**
   * A column that cannot be read counts as BINARY, and fails only when its values are asked for.
   */
  static DataType of(FileColumn.Leaf leaf) {
    return requireNonNullElse(find(leaf.element()), BINARY);
  }

  static boolean isReadable(FileColumn.Leaf leaf) {
    return find(leaf.element()) != null;
  }

  /** Names a leaf's type if the Delta protocol does not allow it in a table's files. */
  static @Nullable String foreignType(FileColumn.Leaf leaf) {
    return switch (annotation(leaf.element())) {
      case "TIMESTAMP_NANOS" -> "a nanosecond timestamp";
      case "TIME_MILLIS", "TIME_MICROS", "TIME_NANOS" -> "a time of day";
      // Kernel takes these for signed.
      case "UINT_32", "UINT_64" -> "an unsigned integer of 32 or 64 bits";
      case "FLOAT16" -> "a FLOAT16";
      default -> isReadable(leaf) ? null : describe(leaf.element());
    };
  }

  private static String describe(SchemaElement element) {
    String annotation = annotation(element);
    return annotation.equals("DECIMAL")
        ? "a decimal of over 38 digits"
        : "of the type " + annotation;
  }

  private static @Nullable DataType find(SchemaElement element) {
    return switch (annotation(element)) {
      case "" ->
          switch (element.type) {
            case BOOLEAN -> BOOLEAN;
            case INT32 -> INTEGER;
            case INT64 -> LONG;
            case INT96 -> TIMESTAMP;
            case FLOAT -> FLOAT;
            case DOUBLE -> DOUBLE;
            case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> BINARY;
          };
      case "INT_8" -> BYTE;
      case "INT_16", "UINT_8" -> SHORT;
      case "INT_32", "UINT_16" -> INTEGER;
      case "INT_64", "UINT_32" -> LONG;
      case "UINT_64" -> new DecimalType(20, 0);
      case "UTF8", "STRING", "ENUM", "JSON" -> STRING;
      case "TIME_MILLIS", "TIME_MICROS", "TIME_NANOS" -> STRING;
      case "FLOAT16" -> FLOAT;
      case "BSON", "UUID" -> BINARY;
      case "DATE" -> DATE;
      case "UNKNOWN" -> VOID;
      case "DECIMAL" -> decimal(element);
      case "TIMESTAMP_MILLIS", "TIMESTAMP_MICROS", "TIMESTAMP_NANOS" ->
          element.isSetLogicalType()
                  && element.logicalType.isSetTIMESTAMP()
                  && !element.logicalType.getTIMESTAMP().isAdjustedToUTC
              ? TIMESTAMP_NTZ
              : TIMESTAMP;
      default -> null;
    };
  }

  private static @Nullable DataType decimal(SchemaElement element) {
    boolean logical = element.isSetLogicalType() && element.logicalType.isSetDECIMAL();
    int precision = logical ? element.logicalType.getDECIMAL().precision : element.precision;
    int scale = logical ? element.logicalType.getDECIMAL().scale : element.scale;
    return precision < 1 || precision > DecimalType.MAX_PRECISION || scale < 0 || scale > precision
        ? null
        : new DecimalType(precision, scale);
  }

  /** One name for the old and the new way to annotate; empty if there is no annotation. */
  static String annotation(SchemaElement element) {
    LogicalType logical = element.logicalType;
    if (logical == null || !logical.isSet()) {
      return element.isSetConverted_type() ? element.converted_type.name() : "";
    }
    if (logical.isSetINTEGER()) {
      return (logical.getINTEGER().isSigned ? "INT_" : "UINT_") + logical.getINTEGER().bitWidth;
    }
    if (logical.isSetTIME()) {
      return "TIME_" + logical.getTIME().unit.getSetField().name();
    }
    return logical.isSetTIMESTAMP()
        ? "TIMESTAMP_" + logical.getTIMESTAMP().unit.getSetField().name()
        : logical.getSetField().name();
  }

  static boolean sameStorage(FileColumn.Leaf a, FileColumn.Leaf b) {
    return a.element().type == b.element().type
        && annotation(a.element()).equals(annotation(b.element()))
        && of(a).equals(of(b))
        && (a.element().type != Type.FIXED_LEN_BYTE_ARRAY
            || a.element().type_length == b.element().type_length);
  }

  /** Returns the conversion from stored values, none of them NULL, to the wanted type. */
  static UnaryOperator<Vector> reader(
      FileColumn.Leaf leaf, DataType wanted, LegacyCalendar calendar) {
    DataType own = find(leaf.element());
    if (own == null) {
      throw new UnsupportedFeatureException(
          "The Parquet column %s is %s, which Silt cannot read. Select the other columns, or convert this one first."
              .formatted(Names.quote(leaf.path()), describe(leaf.element())));
    }
    UnaryOperator<Vector> decode = decoder(leaf.element(), own);
    UnaryOperator<Vector> rebase = calendar.rebase(own, leaf.element().type == Type.INT96);
    UnaryOperator<Vector> adapt = adapter(leaf, own, wanted);
    return stored -> adapt.apply(rebase.apply(decode.apply(stored)));
  }

  private static UnaryOperator<Vector> adapter(
      FileColumn.Leaf leaf, DataType own, DataType wanted) {
    if (own == INTEGER && wanted == DATE) {
      return vector -> vector.with(DATE, null);
    }
    boolean compatible =
        own.equals(wanted)
            || own == VOID
            || Types.widens(own, wanted)
            || (own.isIntegral() && wanted.isIntegral())
            || (own.isTimestamp() && wanted.isTimestamp())
            || (own == STRING && wanted == BINARY)
            || (own == BINARY && wanted == STRING)
            || (own instanceof DecimalType from
                && wanted instanceof DecimalType to
                && from.scale() <= to.scale());
    if (!compatible) {
      throw mismatch(Names.quote(leaf.path()), own.toString(), wanted);
    }
    return requireNonNull(Casts.converter(own, wanted));
  }

  static IllegalArgumentException mismatch(String column, String stored, DataType wanted) {
    return new IllegalArgumentException(
        "its column %s is %s where the schema says %s".formatted(column, stored, wanted));
  }

  private static UnaryOperator<Vector> decoder(SchemaElement element, DataType type) {
    if (element.type == Type.INT96) {
      // Spark lets this wrap around, when it writes and when it reads.
      return stored ->
          fromBytes(
              stored,
              type,
              (data, at, length) ->
                  (Bytes.getInt(data, at + 8) - (long) JULIAN_DAY_OF_EPOCH) * Values.MICROS_PER_DAY
                      + Bytes.getLong(data, at) / 1000);
    }
    return switch (annotation(element)) {
      case "UINT_32" -> stored -> Kernels.longs(type, stored, value -> value & 0xffffffffL);
      case "TIMESTAMP_MILLIS" ->
          stored -> Kernels.longs(type, stored, millis -> Math.multiplyExact(millis, 1000));
      case "TIMESTAMP_NANOS" ->
          stored -> Kernels.longs(type, stored, nanos -> Math.floorDiv(nanos, 1000));
      case "TIME_MILLIS" -> stored -> timesOfDay(stored, 1_000_000);
      case "TIME_MICROS" -> stored -> timesOfDay(stored, 1000);
      case "TIME_NANOS" -> stored -> timesOfDay(stored, 1);
      case "FLOAT16" ->
          stored ->
              fromBytes(
                  stored,
                  type,
                  (data, at, length) ->
                      Double.doubleToLongBits(half(data[at + 1] << 8 | (data[at] & 0xff))));
      case "UINT_64" ->
          stored -> wide(stored, type, (number, row) -> number.set(0, stored.getLong(row)));
      case "DECIMAL" ->
          stored ->
              stored instanceof BytesVector bytes
                  ? decimals(bytes, (DecimalType) type)
                  : stored.with(type, null);
      default ->
          stored -> type == VOID ? Vectors.nulls(VOID, stored.size()) : stored.with(type, null);
    };
  }

  /** Delta has no such type, and text keeps every digit. Some databases end a day at 24:00:00. */
  private static Vector timesOfDay(Vector stored, long nanosEach) {
    VectorBuilder texts = VectorBuilder.of(STRING, stored.size());
    for (int row = 0; row < stored.size(); row++) {
      long nanos = Math.multiplyExact(stored.getLong(row), nanosEach);
      texts.add(
          nanos == Values.MICROS_PER_DAY * 1000
              ? "24:00:00"
              : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(nanos)));
    }
    return texts.build();
  }

  /** A sign, five bits of exponent and ten of fraction. Java has this only from version 20 on. */
  private static double half(int bits) {
    int exponent = (bits >> 10) & 0x1f;
    double fraction = bits & 0x3ff;
    double magnitude =
        switch (exponent) {
          case 0 -> Math.scalb(fraction, -24);
          case 0x1f -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> Math.scalb(0x400 + fraction, exponent - 25);
        };
    return bits < 0 && !Double.isNaN(magnitude) ? -magnitude : magnitude;
  }

  private static Vector decimals(BytesVector stored, DecimalType type) {
    if (type.isCompact()) {
      return fromBytes(
          stored,
          type,
          (data, at, length) -> {
            long value = length == 0 ? 0 : data[at] >> 7;
            for (int i = at; i < at + length; i++) {
              value = value << 8 | (data[i] & 0xff);
            }
            return value;
          });
    }
    return wide(
        stored,
        type,
        (number, row) -> number.readSigned(stored.data(), stored.start(row), stored.length(row)));
  }

  private static Vector wide(Vector stored, DataType type, ObjIntConsumer<Int128> read) {
    byte[] data = new byte[Bytes.checkedSize((long) Int128.BYTES * stored.size())];
    Int128 number = new Int128();
    for (int row = 0; row < stored.size(); row++) {
      read.accept(number, row);
      number.write(data, Int128.BYTES * row);
    }
    return Decimals.wide(type, stored.size(), data, null);
  }

  private interface RangeToLong {
    long apply(byte[] data, int at, int length);
  }

  private static Vector fromBytes(Vector stored, DataType type, RangeToLong function) {
    BytesVector bytes = (BytesVector) stored;
    long[] values = new long[bytes.size()];
    Arrays.setAll(values, row -> function.apply(bytes.data(), bytes.start(row), bytes.length(row)));
    return new LongVector(type, values.length, values, null);
  }
}
