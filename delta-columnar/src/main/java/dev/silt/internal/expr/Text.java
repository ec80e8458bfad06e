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
import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.util.Names;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Values;
import dev.silt.vector.Vector;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Values to and from text, as Spark's CAST spells and reads them. The time zone is UTC. */
public final class Text {
  private static final DateTimeFormatter DATE_TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);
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
      IntFunction<String> element =
          list.elements() instanceof StructVector entries && type instanceof MapType
              ? i -> format(entries.field(0), i) + " -> " + format(entries.field(1), i)
              : i -> format(list.elements(), i);
      String elements =
          IntStream.range(list.offsets()[row], list.offsets()[row + 1])
              .mapToObj(element)
              .collect(joining(", "));
      return type instanceof MapType ? "{" + elements + "}" : "[" + elements + "]";
    }
    if (type instanceof StructType) {
      return ((StructVector) vector)
          .fields().stream().map(field -> format(field, row)).collect(joining(", ", "{", "}"));
    }
    if (type.isTimestamp()) {
      return DATE_TIME.format(Values.dateTime(vector.getLong(row)));
    }
    Object value = type == BINARY ? vector.getString(row) : vector.get(row);
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : String.valueOf(value);
  }

  /**
   * Reads text as a value of a type that is not nested.
   *
   * @throws InvalidValueException if it is not one
   */
  public static Object parse(String text, DataType type) {
    try {
      if (type instanceof DecimalType decimal) {
        return Casts.round(new BigDecimal(text.trim()), decimal);
      }
      return switch ((Primitive) type) {
        case STRING -> text;
        case BINARY -> text.getBytes(UTF_8);
        case BOOLEAN -> parseBoolean(text.trim());
        case FLOAT -> Float.valueOf(special(text.trim()));
        case DOUBLE -> Double.valueOf(special(text.trim()));
        case DATE -> date(match(DATE_TEXT, text));
        case TIMESTAMP, TIMESTAMP_NTZ -> timestamp(match(TIMESTAMP_TEXT, text), type);
        default -> Long.valueOf(text.trim());
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new InvalidValueException(
          "The text %s is not a %s. Correct it, or use TRY_CAST to get NULL."
              .formatted(Values.abbreviate(text), type),
          e);
    }
  }

  private static boolean parseBoolean(String text) {
    return switch (Names.lower(text)) {
      case "t", "true", "y", "yes", "1" -> true;
      case "f", "false", "n", "no", "0" -> false;
      default -> throw new IllegalArgumentException(text);
    };
  }

  private static String special(String number) {
    return switch (Names.lower(number)) {
      case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
      case "-inf", "-infinity" -> "-Infinity";
      case "nan" -> "NaN";
      default -> number;
    };
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text.trim());
    if (!matcher.matches()) {
      throw new IllegalArgumentException(text);
    }
    return matcher;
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
