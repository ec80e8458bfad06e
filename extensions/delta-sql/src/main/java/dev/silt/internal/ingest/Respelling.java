package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.expr.Text;
import dev.silt.internal.types.Values;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spells dates and numbers as SQL's casts expect them, in a column that a query gets as text. Other
 * text stays as it is, for the query may filter it out or replace it.
 *
 * @param certain whether it will not, so that such text is a bad value
 */
record Respelling(Cells cells, Cells.Chooser chooser, boolean certain) {
  private static final Pattern NO_FRACTION = Pattern.compile("\\.0+$");

  /** {@code meant} is {@code type} with other types in place of some of its strings. */
  @Nullable Object of(@Nullable Object value, DataType type, DataType meant) {
    if (type == Primitive.STRING && meant != type && value != null) {
      String text = value.toString();
      String plain =
          meant.isTemporal()
              ? time(text, meant)
              : meant.isNumeric() && value instanceof String ? number(text, meant) : text;
      if (certain && Text.parseOrNull(plain, meant) == null) {
        throw new InvalidValueException(
            "%s is no %s. Correct it, name it in the option nullValue, or use TRY_CAST to get NULL."
                .formatted(Values.abbreviate(text), meant));
      }
      return plain.equals(text) ? value : plain;
    } else if (value instanceof List<?> elements && type instanceof ArrayType array) {
      return elements.stream()
          .map(element -> of(element, array.element(), ((ArrayType) meant).element()))
          .toList();
    } else if (value instanceof Map<?, ?> members && type instanceof StructType struct) {
      Map<Object, @Nullable Object> respelled = new LinkedHashMap<>();
      members.forEach(
          (key, member) -> {
            int place = ColumnNames.position(struct, (String) key);
            respelled.put(
                key,
                place < 0
                    ? member
                    : of(
                        member,
                        struct.field(place).type(),
                        ((StructType) meant).field(place).type()));
          });
      return respelled;
    }
    return value;
  }

  private String number(String text, DataType meant) {
    Spelling spelling = NumberSpellings.of(text.strip());
    if (spelling == null) {
      return text;
    }
    String plain = cells.plainNumber(spelling, chooser);
    return meant.isIntegral() ? NO_FRACTION.matcher(plain).replaceFirst("") : plain;
  }

  private String time(String text, DataType meant) {
    String trimmed = text.strip();
    if (!cells.readsPlain(meant)) {
      return cells.isFormatted(trimmed, meant)
          ? String.valueOf(cells.convert(trimmed, meant))
          : text;
    }
    Spelling spelling = DateSpellings.of(trimmed);
    return spelling == null ? text : chooser.choose(spelling);
  }
}
