package dev.silt.internal.ingest;

import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.VOID;
import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.expr.Coercion;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the narrowest type that holds every value of a column unchanged. */
final class Inference {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)?(\\.\\d+)?([eE][+-]?\\d{1,2})?");
  private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final Pattern TIME =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?(Z|[+-]\\d\\d(:?\\d\\d)?)?");

  /** A DOUBLE gives back any number of so many digits. */
  private static final int DOUBLE_DIGITS = 15;

  private final Cells cells;

  /** In JSON a string stays a string, whatever is in it. */
  private final boolean json;

  private DataType scalar = VOID;
  private boolean exceedsDouble;
  private @Nullable Inference elements;
  private @Nullable Map<String, Inference> fields;

  Inference(Cells cells, boolean json) {
    this.cells = cells;
    this.json = json;
  }

  void add(@Nullable Object value) {
    if (value instanceof Scalar text) {
      addText(text);
    } else if (value instanceof String || value instanceof JsonText.Bare) {
      Scalar text = new Scalar().of(value.toString());
      text.bare = value instanceof JsonText.Bare;
      addText(text);
    } else if (value instanceof List<?> list) {
      elements = elements == null ? new Inference(cells, json) : elements;
      list.forEach(elements::add);
    } else if (value instanceof Map<?, ?> members) {
      members.forEach((name, member) -> field((String) name).add(member));
    }
  }

  private void addText(Scalar text) {
    if (scalar == STRING || (json && !text.bare)) {
      scalar = STRING;
    } else if (!cells.isPlain(text, scalar)) {
      widen(typeOf(text.toString().strip()));
    } else if (text.length > DOUBLE_DIGITS
        && scalar.isNumeric()
        && text.toString().indexOf('.') < 0) {
      exceedsDouble = true;
    }
  }

  /** Keys that differ only in letter case are one field, under the first spelling. */
  private Inference field(String name) {
    fields = fields == null ? new LinkedHashMap<>() : fields;
    Inference known = fields.get(name);
    return known != null
        ? known
        : fields.computeIfAbsent(
            fields.keySet().stream().filter(name::equalsIgnoreCase).findFirst().orElse(name),
            key -> new Inference(cells, json));
  }

  void add(Inference other) {
    widen(other.scalar);
    exceedsDouble |= other.exceedsDouble;
    if (other.elements != null) {
      add(List.of());
      requireNonNull(elements).add(other.elements);
    }
    if (other.fields != null) {
      other.fields.forEach((name, field) -> field(name).add(field));
    }
  }

  private void widen(DataType type) {
    if (type != scalar && type != VOID) {
      boolean related =
          scalar == VOID
              || (scalar.isNumeric() && type.isNumeric())
              || (scalar.isTemporal() && type.isTemporal());
      scalar = related ? requireNonNull(Coercion.wider(scalar, type)) : STRING;
    }
  }

  private DataType typeOf(String text) {
    if (text.isEmpty()) {
      return VOID;
    } else if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return BOOLEAN;
    } else if (cells.isFormatted(text, DATE) || cells.isFormatted(text, TIMESTAMP)) {
      return cells.isFormatted(text, DATE) ? DATE : TIMESTAMP;
    }
    Matcher number = NUMBER.matcher(text);
    if (number.matches() && (number.start(1) >= 0 || number.start(2) >= 0)) {
      if (number.start(2) >= 0 || number.start(3) >= 0) {
        // Programs print a DOUBLE with up to 17 digits. With an exponent and no point, it may be a
        // code.
        return (!json && number.start(2) < 0 && text.indexOf('+') < 0 && text.lastIndexOf('-') < 1)
                || (text.length() > 17
                    && new BigDecimal(text).stripTrailingZeros().precision() > 17)
            ? STRING
            : DOUBLE;
      }
      exceedsDouble |= text.length() > DOUBLE_DIGITS;
      int bits = text.length() < 10 ? 0 : new BigInteger(text).bitLength();
      return bits >= Long.SIZE ? STRING : bits >= Integer.SIZE || json ? LONG : INTEGER;
    }
    DataType time =
        DAY.matcher(text).matches() ? DATE : TIME.matcher(text).matches() ? TIMESTAMP : STRING;
    try {
      return cells.convert(text, time) == null ? VOID : time;
    } catch (InvalidValueException e) {
      return STRING;
    }
  }

  /** Values of several kinds, and columns with no value at all, are strings. */
  DataType type() {
    if (elements != null && fields == null && scalar == VOID) {
      return new ArrayType(elements.type());
    }
    if (fields != null && elements == null && scalar == VOID) {
      return new StructType(
          fields.entrySet().stream()
              .map(field -> new Field(field.getKey(), field.getValue().type()))
              .toList());
    }
    return scalar == VOID
            || elements != null
            || fields != null
            || (scalar == DOUBLE && exceedsDouble)
        ? STRING
        : scalar;
  }
}
