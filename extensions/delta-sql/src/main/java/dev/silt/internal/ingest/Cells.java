package dev.silt.internal.ingest;

import static dev.silt.types.Primitive.BINARY;
import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static dev.silt.types.Primitive.VARIANT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.InvalidValueException;
import dev.silt.internal.expr.DateFunctions;
import dev.silt.internal.expr.Text;
import dev.silt.internal.types.Values;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.MapType;
import dev.silt.types.StructType;
import dev.silt.types.Variant;
import dev.silt.vector.VectorBuilder;
import java.math.BigDecimal;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converts the values in a text file to column types. A value that would change or be lost is an
 * error.
 */
public final class Cells {
  /** With no format options. */
  public static final Cells PLAIN = new Cells(new FileOptions(Map.of()));

  private static final Pattern DECIMAL_COMMA =
      Pattern.compile("[+-]?(\\d+|[1-9]\\d{0,2}([.\\h]\\d{3})+)(,\\d+)?");
  private static final Pattern DECIMAL_POINT =
      Pattern.compile("[+-]?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?");
  private static final Pattern SUFFIXED = Pattern.compile(".*\\d[dDfF]");
  private static final Pattern ISO_DATE = Pattern.compile("[+-]?\\d{4,}-\\d\\d?-\\d\\d?");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d\\d?)([/.-])(\\d\\d?)\\2(\\d{4})(?:,? +(.*))?");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})[/.](\\d\\d?)[/.](\\d\\d?)(?: +(.*))?");
  private static final List<DateTimeFormatter> NAMED_MONTHS =
      Stream.of(
              "d-MMM-yyyy", "d MMM yyyy", "d MMMM yyyy", "MMM d, yyyy", "MMMM d, yyyy", "yyyyMMdd")
          .map(DateFunctions::formatter)
          .toList();

  private final Map<DataType, DateTimeFormatter> formats = new HashMap<>();

  private final @Nullable Character decimalSeparator;
  private final boolean formatsTimes;

  Cells(FileOptions options) {
    decimalSeparator = options.character("decimalSeparator");
    for (DataType type : List.of(DATE, TIMESTAMP, TIMESTAMP_NTZ)) {
      String pattern = options.text(option(type));
      try {
        formats.put(type, pattern == null ? null : DateFunctions.formatter(pattern));
      } catch (IllegalArgumentException e) {
        throw new InvalidOperationException(
            "The %s %s is no pattern: %s. Correct it."
                .formatted(option(type), pattern, e.getMessage()),
            e);
      }
    }
    formatsTimes = formats.values().stream().anyMatch(Objects::nonNull);
  }

  private static String option(DataType type) {
    return type == DATE ? "dateFormat" : "timestampFormat";
  }

  /** Whether a text is in the format that the options give for a type. */
  boolean isFormatted(String text, DataType type) {
    try {
      DateTimeFormatter format = formats.get(type);
      return format != null
          && format.parseUnresolved(text, new ParsePosition(0)) != null
          && time(text, type) != null;
    } catch (InvalidValueException | DateTimeException e) {
      return false;
    }
  }

  /**
   * Whether a text is the usual spelling of a value of a type, and no option could make it another.
   */
  boolean isPlain(Scalar text, DataType type) {
    return !formatsTimes && PlainValues.parse(text, type) != PlainValues.OTHER;
  }

  /** As {@link #convert}, straight into a column. */
  void add(Object value, DataType type, VectorBuilder column) {
    if (value instanceof Scalar text && type == STRING) {
      text.addTo(column);
      return;
    }
    long plain =
        value instanceof Scalar text
                && !(formatsTimes && type.isTemporal())
                && (decimalSeparator == null || decimalSeparator == '.')
            ? PlainValues.parse(text, type)
            : PlainValues.OTHER;
    if (plain == PlainValues.OTHER) {
      column.add(convert(Scalar.lasting(value), type));
    } else {
      column.addLong(plain);
    }
  }

  /** Makes what {@link JsonText#parse} gives into what {@link VectorBuilder#add} takes. */
  public @Nullable Object convert(@Nullable Object value, DataType type) {
    if (value == null) {
      return null;
    } else if (type == STRING || type == VARIANT) {
      return type == VARIANT
          ? Variant.parse(JsonText.of(value))
          : value instanceof String ? value : JsonText.of(value);
    } else if (type instanceof ArrayType array && value instanceof List<?> elements) {
      return elements.stream().map(element -> convert(element, array.element())).toList();
    } else if (value instanceof Map<?, ?> members
        && (type instanceof StructType || type instanceof MapType)) {
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      members.forEach(
          (key, member) -> {
            if (type instanceof MapType map) {
              converted.put(
                  convert(map.key().isNested() ? JsonText.parse((String) key) : key, map.key()),
                  convert(member, map.value()));
            } else if (member != null) {
              StructType struct = (StructType) type;
              if (struct.indexOf((String) key) < 0
                  || converted.put(
                          struct.field((String) key).name(),
                          convert(member, struct.field((String) key).type()))
                      != null) {
                throw new InvalidValueException(
                    "%s has no field for the key %s. Add the field, or use mergeSchema."
                        .formatted(type, key));
              }
            }
          });
      return converted;
    } else if (type.isNested() || value instanceof Map || value instanceof List) {
      throw new InvalidValueException(
          "%s is not a %s. Correct it, or give the column another type."
              .formatted(Values.abbreviate(JsonText.of(value)), type));
    }
    return scalar(value.toString(), type);
  }

  private @Nullable Object scalar(String text, DataType type) {
    if (type == BINARY) {
      return text.getBytes(UTF_8);
    }
    String trimmed = text.strip();
    if (trimmed.isEmpty()) {
      return null;
    } else if (type.isTemporal()) {
      return time(trimmed, type);
    } else if (type.isNumeric() && (decimalSeparator != null || trimmed.indexOf(',') >= 0)) {
      trimmed = plainNumber(trimmed);
    }
    try {
      if (type.isIntegral()
          && trimmed.length() < 19
          && trimmed.indexOf('.') < 0
          && trimmed.indexOf('E') < 0
          && trimmed.indexOf('e') < 0) {
        return Long.valueOf(trimmed);
      }
      // The builder refuses a number whose digits do not all fit.
      return type == BOOLEAN || (type.isFloating() && !SUFFIXED.matcher(trimmed).matches())
          ? Text.parse(trimmed, type)
          : new BigDecimal(trimmed);
    } catch (NumberFormatException | InvalidValueException e) {
      throw new InvalidValueException(
          "%s is no %s. Correct it, name it in the option nullValue, or load the column as a STRING."
              .formatted(Values.abbreviate(text), type),
          e);
    }
  }

  /** Respells a number that has a decimal comma or groups of thousands. */
  private String plainNumber(String text) {
    boolean comma = !Objects.equals(decimalSeparator, '.') && DECIMAL_COMMA.matcher(text).matches();
    boolean point = !Objects.equals(decimalSeparator, ',') && DECIMAL_POINT.matcher(text).matches();
    if (comma && point) {
      throw new InvalidValueException(
          "In %s the comma may mark decimals or thousands. Say which with the option decimalSeparator."
              .formatted(Values.abbreviate(text)));
    }
    return comma
        ? text.replaceAll("[.\\h]", "").replace(',', '.')
        : point ? text.replace(",", "") : text;
  }

  private Object time(String text, DataType type) {
    try {
      DateTimeFormatter format = formats.get(type);
      if (format != null) {
        return as(DateFunctions.parse(text, format), type);
      }

      String iso = iso(text, type);
      if (type != DATE) {
        return Text.parse(iso, type);
      }
      LocalDateTime time = (LocalDateTime) Text.parse(iso, TIMESTAMP_NTZ);
      if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
        throw new InvalidValueException(
            "%s has a time, which a DATE would lose. Load it as a TIMESTAMP, or give a dateFormat."
                .formatted(Values.abbreviate(text)));
      }
      return time.toLocalDate();
    } catch (DateTimeException | NumberFormatException e) {
      throw new InvalidValueException(
          "%s is not a %s. Correct it, or give its pattern in the option %s."
              .formatted(Values.abbreviate(text), type, option(type)),
          e);
    }
  }

  private static Object as(Instant time, DataType type) {
    return type == TIMESTAMP
        ? time
        : type == DATE
            ? LocalDate.ofInstant(time, ZoneOffset.UTC)
            : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
  }

  /** Respells a date that can be read in one way only. */
  private static String iso(String text, DataType type) {
    if (ISO_DATE.matcher(text).lookingAt()) {
      return text;
    }
    Matcher first = YEAR_FIRST.matcher(text);
    if (first.matches()) {
      return first.replaceFirst("$1-$2-$3 $4").strip();
    }
    Matcher last = YEAR_LAST.matcher(text);
    if (last.matches()) {
      int a = Integer.parseInt(last.group(1));
      int b = Integer.parseInt(last.group(3));
      // With dots the day always comes first.
      boolean dayFirst = a > 12 || last.group(2).equals(".");
      if (!dayFirst && b <= 12 && a != b) {
        throw new InvalidValueException(
            "%s may have its day or its month first. Say which with the option %s, such as 'd/M/yyyy'."
                .formatted(Values.abbreviate(text), option(type)));
      }
      return last.replaceFirst(dayFirst ? "$4-$3-$1 $5" : "$4-$1-$3 $5").strip();
    }
    for (DateTimeFormatter format : NAMED_MONTHS) {
      ParsePosition position = new ParsePosition(0);
      if (format.parseUnresolved(text, position) != null && position.getIndex() == text.length()) {
        return LocalDate.parse(text, format).toString();
      }
    }
    throw new DateTimeException(text);
  }
}
