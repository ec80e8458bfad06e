package dev.silt.internal.stats;

import static java.util.Objects.requireNonNullElse;

import dev.silt.internal.parquet.ParquetWriter;
import dev.silt.internal.skip.MinMax;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.StatisticsColumns;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Json;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds the JSON statistics of one file. What JSON cannot hold exactly is left out. */
public final class StatisticsWriter {
  static final String ROWS = "numRecords";
  static final String MIN = "minValues";
  static final String MAX = "maxValues";
  static final String NULLS = "nullCount";
  static final String TIGHT = "tightBounds";

  /**
   * Ends the name of a section that lacks the bound of a column with values. delta-rs would take
   * that bound for NULL and find no row in the file, so only Silt is to see such a section.
   */
  static final String INCOMPLETE = "Incomplete";

  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  private StatisticsWriter() {}

  /** Describes a file from what its writer collected for the chosen columns. */
  public static String of(Layout layout, List<List<Integer>> columns, ParquetWriter.Result file) {
    Map<String, Object> json =
        Json.of(ROWS, file.rows(), MIN, Json.of(), MAX, Json.of(), NULLS, Json.of());
    int length = (int) Math.min(layout.get(TableProperty.STRING_PREFIX), Integer.MAX_VALUE);
    Set<String> incomplete = new TreeSet<>();
    for (List<Integer> column : columns) {
      List<String> path = layout.physicalPath(column);
      MinMax summary = file.columns().get(path);
      Object lower = summary == null ? null : bound(summary.lower(length));
      // NaN sorts above every number.
      Object upper = summary == null || summary.nans() > 0 ? null : bound(summary.upper(length));
      put(json, NULLS, path, summary == null ? null : summary.nulls());
      put(json, MIN, path, lower);
      put(json, MAX, path, upper);
      if (StatisticsColumns.hasBounds(layout.schema().field(column.get(0)).type())
          && (summary == null || summary.nulls() < file.rows())) {
        if (lower == null) {
          incomplete.add(MIN);
        }
        if (upper == null) {
          incomplete.add(MAX);
        }
      }
    }
    incomplete.forEach(section -> markIncomplete(json, section));
    if (layout.has(TableFeature.DELETION_VECTORS)) {
      json.put(TIGHT, true);
    }
    return Json.write(json);
  }

  /** Marks statistics as bounds that deleted rows may have set, and ensures the row count. */
  public static String widen(@Nullable String stats, long storedRows) {
    return with(stats, Json.of(ROWS, storedRows, TIGHT, false));
  }

  /** Ensures the row count. */
  public static String counted(@Nullable String stats, long storedRows) {
    return with(stats, Json.of(ROWS, storedRows));
  }

  /** Statistics that are malformed are dropped. */
  private static String with(@Nullable String stats, Map<String, Object> members) {
    try {
      Map<String, Object> json = Json.parseExact(requireNonNullElse(stats, "{}"));
      json.putAll(members);
      return Json.write(json);
    } catch (Json.Malformed e) {
      return Json.write(members);
    }
  }

  /** Turns a checkpoint's {@code stats_parsed} into JSON. */
  public static Vector fromStructs(StructVector structs) {
    return Vectors.of(
        Primitive.STRING,
        IntStream.range(0, structs.size())
            .mapToObj(row -> structs.isNull(row) ? null : Json.write(fromStruct(structs, row)))
            .toArray());
  }

  /** The JSON may be logged again, as by RESTORE, so it too must not show a missing bound. */
  private static Map<String, Object> fromStruct(StructVector structs, int row) {
    Map<String, Object> json = members(structs, row);
    for (Field section : ((StructType) structs.type()).fields()) {
      if ((section.name().equals(MIN) || section.name().equals(MAX))
          && section.type() instanceof StructType columns
          && json.get(section.name()) instanceof Map<?, ?> bounds
          && columns.fields().stream()
              .anyMatch(
                  column ->
                      StatisticsColumns.hasBounds(column.type())
                          && !bounds.containsKey(column.name())
                          && hasValues(json, column.name()))) {
        markIncomplete(json, section.name());
      }
    }
    return json;
  }

  private static boolean hasValues(Map<String, Object> json, String column) {
    return json.get(NULLS) instanceof Map<?, ?> counts
        && counts.get(column) instanceof Number nulls
        && json.get(ROWS) instanceof Number rows
        && nulls.longValue() < rows.longValue();
  }

  private static void markIncomplete(Map<String, Object> json, String section) {
    json.put(section + INCOMPLETE, json.remove(section));
  }

  private static Map<String, Object> members(StructVector struct, int row) {
    Map<String, Object> json = Json.of();
    for (int i = 0; i < struct.fields().size(); i++) {
      Vector field = struct.field(i);
      if (!field.isNull(row)) {
        Object value =
            field.type() instanceof StructType
                ? members((StructVector) field, row)
                : value(field.take(new int[] {row}));
        json.putAll(Json.of(((StructType) struct.type()).field(i).name(), value));
      }
    }
    return json;
  }

  private static void put(
      Map<String, Object> json, String section, List<String> path, @Nullable Object value) {
    if (value != null) {
      Map<String, Object> parent = Json.object(json.get(section));
      for (String name : path.subList(0, path.size() - 1)) {
        parent = Json.object(parent.computeIfAbsent(name, key -> Json.of()));
      }
      parent.put(path.get(path.size() - 1), value);
    }
  }

  private static @Nullable Object bound(@Nullable Vector value) {
    return value != null && StatisticsColumns.hasBounds(value.type()) ? value(value) : null;
  }

  private static @Nullable Object value(Vector value) {
    DataType type = value.type();
    if (type.isTemporal()) {
      LocalDateTime time =
          type == Primitive.DATE
              ? LocalDate.ofEpochDay(value.getLong(0)).atStartOfDay()
              : Values.dateTime(value.getLong(0));
      String text =
          type == Primitive.DATE
              ? time.toLocalDate().toString()
              : MILLIS.format(time) + (type == Primitive.TIMESTAMP ? "Z" : "");
      return time.getYear() < 1 || time.getYear() > 9999 ? null : text;
    }
    boolean holdable =
        type.isFloating()
            ? Double.isFinite(value.getDouble(0))
            : type != Primitive.STRING || MinMax.isText(value);
    return holdable && !type.isNested() && type != Primitive.BINARY ? value.get(0) : null;
  }
}
