package dev.silt.internal.expr;

import static dev.silt.types.Primitive.BINARY;
import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.FLOAT;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Names;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values to and from text, as Spark's CAST spells and reads them. The time zone is UTC. */
public final class Text {

  private static final String DAY = "([+-]?\\d{4,7})(?:-(\\d\\d?)(?:-(\\d\\d?)";
  private static final Pattern DATE_TEXT = Pattern.compile(DAY + "(?:[ T].*)?)?)?", Pattern.DOTALL);
  private static final Pattern TIMESTAMP_TEXT =
      Pattern.compile(
          DAY
              + "(?:[ T](\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d*))?\\s*([^\\d.].*)?)?)?)?)?)?");
  private static final Pattern SHORT_OFFSET = Pattern.compile("([+-])(\\d):");

  private Text() {}

  /** Spells a row of a vector. */
  public static String format(Vector vector, int row) {
    if (vector.isNull(row)) {
      return "null";
    }
    DataType type = vector.type();
    if (vector instanceof ListVector list) {
      StringJoiner text =
          type instanceof MapType
              ? new StringJoiner(", ", "{", "}")
              : new StringJoiner(", ", "[", "]");
      for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
        text.add(
            list.elements() instanceof StructVector entries && type instanceof MapType
                ? format(entries.field(0), i) + " -> " + format(entries.field(1), i)
                : format(list.elements(), i));
      }
      return text.toString();
    }
    if (type instanceof StructType) {
      StringJoiner text = new StringJoiner(", ", "{", "}");
      ((StructVector) vector).fields().forEach(field -> text.add(format(field, row)));
      return text.toString();
    }
    if (type.isTimestamp()) {
      return format(Values.dateTime(vector.getLong(row)));
    }
    if (type instanceof DecimalType) {
      return Decimals.format(vector, row);
    }
    return type == BINARY ? vector.getString(row) : String.valueOf(vector.get(row));
  }

  /** With seconds always, and no zeros at the end of their fraction. */
  private static String format(LocalDateTime time) {
    String text = time.toLocalDate() + " " + time.toLocalTime();
    int end = text.length();
    while (time.getNano() > 0 && text.charAt(end - 1) == '0') {
      end--;
    }
    return time.getSecond() + time.getNano() == 0 ? text + ":00" : text.substring(0, end);
  }

  /**
   * Reads text as a value of a type that is not nested.
   *
   * @throws InvalidValueException if it is not one
   */
  public static Object parse(String text, DataType type) {
    Object value = parseOrNull(text, type);
    if (value == null) {
      throw new InvalidValueException(
          "The text %s is not a %s. Correct it, or use TRY_CAST to get NULL."
              .formatted(Values.abbreviate(text), type));
    }
    return value;
  }

  /** Tells most bad texts without an exception, which would cost a hundred good ones. */
  public static @Nullable Object parseOrNull(String text, DataType type) {
    if (type == STRING || type == BINARY) {
      return type == STRING ? text : text.getBytes(UTF_8);
    }
    String trimmed = text.trim();
    try {
      if (type instanceof DecimalType decimal) {
        return hasOnly(trimmed, "+-.eE") ? Casts.round(new BigDecimal(trimmed), decimal) : null;
      }
      return switch ((Primitive) type) {
        case BOOLEAN -> parseBoolean(trimmed);
        case FLOAT, DOUBLE -> real(trimmed, type);
        case DATE, TIMESTAMP, TIMESTAMP_NTZ -> time(trimmed, type);
        default -> hasOnly(trimmed, "+-") ? Long.valueOf(trimmed) : null;
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      return null;
    }
  }

  /** Whether a text has digits, and besides them only some characters. */
  private static boolean hasOnly(String text, String others) {
    boolean digits = false;
    for (int i = 0; i < text.length(); i++) {
      if (Character.isDigit(text.charAt(i))) {
        digits = true;
      } else if (others.indexOf(text.charAt(i)) < 0) {
        return false;
      }
    }
    return digits;
  }

  private static @Nullable Boolean parseBoolean(String text) {
    return switch (Names.lower(text)) {
      case "t", "true", "y", "yes", "1" -> true;
      case "f", "false", "n", "no", "0" -> false;
      default -> null;
    };
  }

  private static @Nullable Object real(String text, DataType type) {
    String number =
        hasOnly(text, Names.lower(text).contains("0x") ? "+-.xXpPabcdefABCDEF" : "+-.eEdDfF")
            ? text
            : special(text);
    if (number == null) {
      return null;
    }
    return type == Primitive.FLOAT
        ? (Object) Float.valueOf(number)
        : (Object) Double.valueOf(number);
  }

  private static @Nullable String special(String number) {
    return switch (Names.lower(number)) {
      case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
      case "-inf", "-infinity" -> "-Infinity";
      case "nan" -> "NaN";
      default -> number.equals("+NaN") || number.equals("-NaN") ? number : null;
    };
  }

  private static @Nullable Object time(String text, DataType type) {
    long plain = PlainTimes.parse(text, type);
    if (plain != PlainTimes.OTHER) {
      return Values.fromLong(type, plain);
    }
    Matcher parts = (type == Primitive.DATE ? DATE_TEXT : TIMESTAMP_TEXT).matcher(text);
    if (!parts.matches()) {
      return null;
    }
    return type == Primitive.DATE ? date(parts) : timestamp(parts, type);
  }

  private static LocalDate date(Matcher parts) {
    return LocalDate.of(part(parts, 1, 0), part(parts, 2, 1), part(parts, 3, 1));
  }

  private static Object timestamp(Matcher parts, DataType type) {
    int micros =
        Integer.parseInt((requireNonNullElse(parts.group(7), "") + "000000").substring(0, 6));
    LocalDateTime time =
        date(parts).atTime(part(parts, 4, 0), part(parts, 5, 0), part(parts, 6, 0), micros * 1000);
    String name = parts.group(8);
    ZoneId zone =
        name == null
            ? ZoneOffset.UTC
            : ZoneId.of(SHORT_OFFSET.matcher(name.trim()).replaceFirst("$10$2:"), ZoneId.SHORT_IDS);
    return type == TIMESTAMP_NTZ ? time : time.atZone(zone).toInstant();
  }

  private static int part(Matcher parts, int group, int absent) {
    return parts.group(group) == null ? absent : Integer.parseInt(parts.group(group));
  }
}
