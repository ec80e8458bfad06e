package dev.silt.internal.table;

import static dev.silt.internal.table.Spellings.between;
import static dev.silt.internal.table.Spellings.oneOf;
import static java.util.Objects.requireNonNull;

import dev.silt.action.Metadata;
import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.parquet.Codec;
import dev.silt.internal.sql.Interval;
import dev.silt.internal.util.Names;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A table property that Silt knows.
 *
 * @param speller checks a value, and returns it in the one spelling that every engine reads
 * @param parser reads that spelling
 */
public record TableProperty<T>(
    String key, T fallback, UnaryOperator<String> speller, Function<String, T> parser) {
  public static final String CONSTRAINT_PREFIX = "delta.constraints.";

  private static final Map<String, TableProperty<?>> KNOWN =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public static final TableProperty<Boolean> APPEND_ONLY = flag("appendOnly", false);
  public static final TableProperty<Boolean> CHANGE_DATA_FEED = flag("enableChangeDataFeed", false);
  public static final TableProperty<Boolean> DELETION_VECTORS =
      flag("enableDeletionVectors", false);
  public static final TableProperty<Boolean> TYPE_WIDENING = flag("enableTypeWidening", false);
  public static final TableProperty<Boolean> VARIANT_SHREDDING =
      flag("enableVariantShredding", false);
  public static final TableProperty<Boolean> MATERIALIZE_PARTITION_COLUMNS =
      flag("enableMaterializePartitionColumnsFeature", false);
  public static final TableProperty<Boolean> ROW_TRACKING = flag("enableRowTracking", false);
  public static final TableProperty<Boolean> ROW_TRACKING_SUSPENDED =
      flag("rowTrackingSuspended", false);
  public static final TableProperty<String> ROW_ID_COLUMN =
      text("rowTracking.materializedRowIdColumnName");
  public static final TableProperty<String> ROW_VERSION_COLUMN =
      text("rowTracking.materializedRowCommitVersionColumnName");
  public static final TableProperty<Boolean> IN_COMMIT_TIMESTAMPS =
      flag("enableInCommitTimestamps", false);
  public static final TableProperty<Long> TIMESTAMPS_SINCE_VERSION =
      number("inCommitTimestampEnablementVersion", 0, 0);
  public static final TableProperty<Long> TIMESTAMPS_SINCE_TIME =
      number("inCommitTimestampEnablementTimestamp", 0, 0);
  public static final TableProperty<ColumnMapping> COLUMN_MAPPING =
      define(
          "columnMapping.mode",
          ColumnMapping.NONE,
          oneOf("none", "name", "id"),
          value -> ColumnMapping.valueOf(value.toUpperCase(Locale.ROOT)));
  public static final TableProperty<Long> MAX_COLUMN_ID = number("columnMapping.maxColumnId", 0, 0);
  public static final TableProperty<Long> CHECKPOINT_INTERVAL =
      integer("checkpointInterval", 10, 1);
  public static final TableProperty<Boolean> V2_CHECKPOINTS =
      define("checkpointPolicy", false, oneOf("classic", "v2"), "v2"::equals);
  public static final TableProperty<Boolean> STATS_AS_JSON =
      flag("checkpoint.writeStatsAsJson", true);
  public static final TableProperty<Boolean> STATS_AS_STRUCT =
      flag("checkpoint.writeStatsAsStruct", false);
  public static final TableProperty<Boolean> LOG_CLEANUP = flag("enableExpiredLogCleanup", true);
  public static final TableProperty<Duration> LOG_RETENTION =
      duration("logRetentionDuration", Duration.ofDays(30));
  public static final TableProperty<Duration> FILE_RETENTION =
      duration("deletedFileRetentionDuration", Duration.ofDays(7));
  public static final TableProperty<Duration> APP_VERSION_RETENTION =
      duration("setTransactionRetentionDuration", Duration.ofMillis(Long.MAX_VALUE));
  public static final TableProperty<Long> INDEXED_COLUMNS =
      integer("dataSkippingNumIndexedCols", 32, -1);
  public static final TableProperty<String> STATS_COLUMNS = text("dataSkippingStatsColumns");
  public static final TableProperty<Long> STRING_PREFIX =
      integer("dataSkippingStringPrefixLength", 32, 0);
  public static final TableProperty<String> ISOLATION_LEVEL =
      define(
          "isolationLevel",
          "Serializable",
          oneOf("Serializable", "WriteSerializable", "SnapshotIsolation"),
          value -> value);
  public static final TableProperty<Long> TARGET_FILE_SIZE =
      define("targetFileSize", 256L << 20, value -> Long.toString(size(value)), Long::valueOf);
  public static final TableProperty<Codec> CODEC =
      define("parquet.compression.codec", Codec.ZSTD, Names::lower, Codec::named);
  public static final TableProperty<Boolean> OPTIMIZE_WRITE =
      flag("autoOptimize.optimizeWrite", false);
  public static final TableProperty<Boolean> AUTO_COMPACT =
      define(
          "autoOptimize.autoCompact",
          false,
          oneOf("true", "false", "auto", "legacy"),
          value -> !value.equals("false"));
  public static final TableProperty<Boolean> SYMLINK_MANIFESTS =
      flag("compatibility.symlinkFormatManifest.enabled", false);

  static {
    // Other engines act on these, and Silt only keeps them.
    Stream.of(
            "autoOptimize",
            "enableFullRetentionRollback",
            "randomizeFilePrefixes",
            "tuneFileSizesForRewrites")
        .forEach(name -> flag(name, false));
    Stream.of(
            "checkpointRetentionDuration",
            "sampleRetentionDuration",
            "dropFeatureTruncateHistory.retentionDuration")
        .forEach(name -> duration(name, Duration.ZERO));
    integer("randomPrefixLength", 2, 1);
    define("parquet.format.version", "", Spellings::version, value -> value);
  }

  /** The property's value in a table. */
  public T of(Metadata metadata) {
    String value = metadata.configuration().get(key);
    return value == null ? fallback : parser.apply(spell(value));
  }

  private String spell(String value) {
    try {
      return speller.apply(value.trim());
    } catch (IllegalArgumentException | ArithmeticException | InvalidExpressionException e) {
      throw new InvalidOperationException(
          "The table property %s cannot be '%s'. %s".formatted(key, value, e.getMessage()), e);
    }
  }

  /** Refuses a key that looks like one of Delta's and would do nothing. */
  public static void checkKey(String key) {
    if (!key.equals(key.strip())) {
      throw new InvalidOperationException(
          "The table property '%s' has a space at its start or end. Take it out.".formatted(key));
    }
    if (Names.lower(key).startsWith("delta.")
        && !key.startsWith(CONSTRAINT_PREFIX)
        && !KNOWN.containsKey(key)) {
      throw new InvalidOperationException(
          "The table property %s is not supported. %s"
              .formatted(key, Names.suggestion(key, KNOWN.keySet())));
    }
  }

  /** Checks a property that is being set, and returns its key and value as Delta spells them. */
  public static Map.Entry<String, String> canonical(String key, String value) {
    checkKey(key);
    TableProperty<?> property = KNOWN.get(key);
    if (property == null) {
      return Map.entry(key, value);
    }
    String spelled = property.spell(value);
    requireNonNull(property.parser.apply(spelled));
    return Map.entry(property.key, spelled);
  }

  /** Returns a value that is already stored, with at most its letter case and spaces put right. */
  public static String mend(String key, String stored) {
    try {
      String spelled = KNOWN.containsKey(key) ? canonical(key, stored).getValue() : stored;
      return spelled.equalsIgnoreCase(stored.trim()) ? spelled : stored;
    } catch (DeltaException e) {
      // Another engine set it, and may know what it means.
      return stored;
    }
  }

  /** The CHECK constraints' SQL by name. */
  public static Map<String, String> constraints(Metadata metadata) {
    Map<String, String> constraints = new TreeMap<>();
    metadata
        .configuration()
        .forEach(
            (key, value) -> {
              if (Names.lower(key).startsWith(CONSTRAINT_PREFIX)) {
                constraints.put(key.substring(CONSTRAINT_PREFIX.length()), value);
              }
            });
    return constraints;
  }

  private static <T> TableProperty<T> define(
      String name, T fallback, UnaryOperator<String> speller, Function<String, T> parser) {
    TableProperty<T> property = new TableProperty<>("delta." + name, fallback, speller, parser);
    KNOWN.put(property.key, property);
    return property;
  }

  private static TableProperty<String> text(String name) {
    return define(name, "", value -> value, value -> value);
  }

  private static TableProperty<Boolean> flag(String name, boolean fallback) {
    return define(name, fallback, oneOf("true", "false"), Boolean::valueOf);
  }

  private static TableProperty<Long> number(String name, long fallback, long min) {
    return define(name, fallback, between(min, Long.MAX_VALUE), Long::valueOf);
  }

  /** A number that Spark reads into an int. */
  private static TableProperty<Long> integer(String name, long fallback, long min) {
    return define(name, fallback, between(min, Integer.MAX_VALUE), Long::valueOf);
  }

  private static TableProperty<Duration> duration(String name, Duration fallback) {
    return define(
        name,
        fallback,
        Spellings::interval,
        value -> Duration.of(Interval.parse(value).micros(), ChronoUnit.MICROS));
  }

  /** Reads bytes, with or without a unit. */
  public static long size(String value) {
    Matcher size = Pattern.compile("([1-9]\\d*)\\s*([kmg]?)b?").matcher(Names.lower(value));
    if (!size.matches()) {
      throw new IllegalArgumentException("Give bytes, or a size such as 128mb.");
    }
    return Math.multiplyExact(
        Long.parseLong(size.group(1)),
        size.group(2).isEmpty() ? 1 : 1024L << (10 * "kmg".indexOf(size.group(2))));
  }
}
