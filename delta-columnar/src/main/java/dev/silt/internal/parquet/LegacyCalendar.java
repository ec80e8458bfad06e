package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNullElse;

import dev.silt.internal.expr.Kernels;
import dev.silt.internal.types.Values;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.vector.Vector;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;

/**
 * Spark 2, and later ones in legacy mode, store early dates in the Julian calendar and mark the
 * file. This moves them to the proleptic Gregorian one, keeping their spelling.
 */
record LegacyCalendar(boolean dates, boolean int96, String zone) {
  /** 1900-01-01, from which the two calendars and all zone offsets agree. */
  private static final long SAFE_DAY = -25_567;

  private static final String VERSION = "org.apache.spark.version";

  /** The first version of Spark that stores all times in the proleptic calendar by default. */
  private static final String PROLEPTIC_SINCE = "3.1.0";

  /**
   * The footer entry which says that a file is in the proleptic calendar. Without it Spark goes by
   * a setting, and may move early dates or refuse them. No other entry has this effect.
   */
  static KeyValue prolepticMark() {
    return new KeyValue(VERSION).setValue(PROLEPTIC_SINCE);
  }

  static LegacyCalendar of(FileMetaData footer) {
    Map<String, String> metadata = new HashMap<>();
    if (footer.isSetKey_value_metadata()) {
      footer.key_value_metadata.forEach(entry -> metadata.put(entry.key, entry.value));
    }
    String version = requireNonNullElse(metadata.get(VERSION), PROLEPTIC_SINCE);
    return new LegacyCalendar(
        version.compareTo("3.0.0") < 0 || metadata.containsKey("org.apache.spark.legacyDateTime"),
        version.compareTo(PROLEPTIC_SINCE) < 0
            || metadata.containsKey("org.apache.spark.legacyINT96"),
        requireNonNullElse(metadata.get("org.apache.spark.timeZone"), "UTC"));
  }

  boolean affects(DataType type, boolean storedAsInt96) {
    return (type == Primitive.DATE || type == Primitive.TIMESTAMP)
        && (storedAsInt96 ? int96 : dates);
  }

  UnaryOperator<Vector> rebase(DataType type, boolean storedAsInt96) {
    if (!affects(type, storedAsInt96)) {
      return vector -> vector;
    }
    long day = Values.MICROS_PER_DAY;
    return vector ->
        Kernels.longs(
            type,
            vector,
            type == Primitive.DATE
                ? days -> days >= SAFE_DAY ? days : rebase(days * day, "UTC") / day
                : micros -> micros >= SAFE_DAY * day ? micros : rebase(micros, zone));
  }

  private static long rebase(long micros, String zone) {
    TimeZone timeZone = TimeZone.getTimeZone(zone);
    Calendar julian = new GregorianCalendar(timeZone, Locale.ROOT);
    julian.setTimeInMillis(Math.floorDiv(micros, 1000));
    int year =
        julian.get(Calendar.ERA) == GregorianCalendar.BC
            ? 1 - julian.get(Calendar.YEAR)
            : julian.get(Calendar.YEAR);
    // A Julian 29 February may not exist, and then becomes 1 March.
    LocalDateTime time =
        LocalDate.of(year, julian.get(Calendar.MONTH) + 1, 1)
            .plusDays(julian.get(Calendar.DAY_OF_MONTH) - 1L)
            .atTime(
                julian.get(Calendar.HOUR_OF_DAY),
                julian.get(Calendar.MINUTE),
                julian.get(Calendar.SECOND));
    return Values.micros(time.atZone(timeZone.toZoneId()).toInstant())
        + Math.floorMod(micros, Values.MICROS_PER_SECOND);
  }
}
