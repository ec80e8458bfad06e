package dev.silt.internal.table;

import dev.silt.errors.CorruptDataException;
import dev.silt.errors.InvalidValueException;
import dev.silt.internal.expr.Text;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.skip.MinMax;
import dev.silt.internal.types.Values;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import dev.silt.vector.Vectors;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Partition values to and from the text that the log and folder names hold. */
public final class PartitionValues {
  /** The folder name that stands for NULL. */
  public static final String NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

  /** File systems allow 255 bytes a name. The log has the whole value. */
  private static final int MAX_FOLDER_NAME = 200;

  private static final DateTimeFormatter INSTANT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT);

  private static final Pattern SIGNED_FRACTION = Pattern.compile("(0|-\\d+)\\.0*-([1-9]\\d*)");

  private PartitionValues() {}

  /** Returns a file's value of a partition column as one row. */
  public static Vector of(Map<String, String> values, Field physical) {
    return Vectors.of(physical.type(), parse(text(values, physical.name()), physical));
  }

  /** Returns the values of a partition column for files whose maps are in a vector. */
  public static Vector of(ListVector maps, Field physical) {
    StructVector entries = (StructVector) maps.elements();
    Map<String, Optional<Object>> parsed = new HashMap<>();
    VectorBuilder column = VectorBuilder.of(physical.type(), maps.size());
    for (int file = 0; file < maps.size(); file++) {
      String text = "";
      for (int i = maps.offsets()[file]; i < maps.offsets()[file + 1]; i++) {
        if (!entries.field(1).isNull(i)
            && entries.field(0).getString(i).equalsIgnoreCase(physical.name())) {
          text = entries.field(1).getString(i);
        }
      }
      column.add(
          parsed
              .computeIfAbsent(text, key -> Optional.ofNullable(parse(key, physical)))
              .orElse(null));
    }
    return column.build();
  }

  private static String text(Map<String, String> values, String name) {
    return values.entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(name) && entry.getValue() != null)
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse("");
  }

  private static @Nullable Object parse(String text, Field column) {
    try {
      return text.isEmpty() ? null : Text.parse(mend(text, column.type()), column.type());
    } catch (InvalidValueException e) {
      throw new CorruptDataException(
          "The log gives the partition column `%s` the value '%s', which is not a %s. The engine that wrote it has a fault, or the log is damaged. Rewrite that partition with that engine, or restore the log from a backup."
              .formatted(column.name(), text, column.type()),
          e);
    }
  }

  /**
   * delta-rs 1.5.0 prints both parts of a negative decimal with their signs, and fills the second
   * up with zeros: -1.0005 is {@code -1.00-5}, and -0.5000 is {@code 0.-5000}.
   */
  private static String mend(String text, DataType type) {
    if (type instanceof DecimalType decimal) {
      Matcher parts = SIGNED_FRACTION.matcher(text);
      if (parts.matches() && parts.group(2).length() <= decimal.scale()) {
        String zeros = "0".repeat(decimal.scale() - parts.group(2).length());
        return "-" + parts.group(1).replace("-", "") + "." + zeros + parts.group(2);
      }
    }
    return text;
  }

  /** Returns the partition values of one row of the partition columns, in partition order. */
  public static Map<String, String> format(Layout layout, List<Vector> columns, int row) {
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      values.put(
          layout.physicalSchema().field(layout.partitionColumns()[i]).name(),
          format(columns.get(i), row));
    }
    return values;
  }

  private static @Nullable String format(Vector column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    if ((column.type() == Primitive.BINARY || column.type() == Primitive.STRING)
        && !MinMax.isText(column.take(new int[] {row}))) {
      throw new InvalidValueException(
          "The partition value %s is not UTF-8 text, so the log cannot hold it. Partition by its hex form instead."
              .formatted(Values.abbreviate(column.get(row))));
    }
    String text =
        column.type() == Primitive.TIMESTAMP
            ? INSTANT.format(Values.dateTime(column.getLong(row)))
            : Text.format(column, row);
    return text.isEmpty() ? null : text;
  }

  /**
   * The folders of a partition, each followed by a slash. Only ASCII, so any JVM can spell them.
   */
  public static String folder(Map<String, String> values) {
    StringBuilder folder = new StringBuilder();
    values.forEach(
        (name, value) -> {
          String part = escape(name) + "=" + (value == null ? NULL_FOLDER : escape(value));
          int last = Math.min(part.length(), MAX_FOLDER_NAME) - 1;
          // Windows drops a space or a dot at the end of a name.
          folder
              .append(part, 0, last)
              .append(Locations.escape(part.substring(last, last + 1), c -> c != ' ' && c != '.'))
              .append('/');
        });
    return folder.toString();
  }

  public static String escape(String text) {
    return Locations.escape(text, c -> c >= ' ' && "\"#%'*/:=?\\{[]^<>|\177".indexOf(c) < 0);
  }
}
