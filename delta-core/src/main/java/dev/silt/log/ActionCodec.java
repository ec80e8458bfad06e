package dev.silt.log;

import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.silt.action.Action;
import dev.silt.action.AddFile;
import dev.silt.action.AppVersion;
import dev.silt.action.ChangeFile;
import dev.silt.action.CommitInfo;
import dev.silt.action.DeletionVector;
import dev.silt.action.DomainMetadata;
import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.action.RemoveFile;
import dev.silt.internal.protocol.SchemaJson;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Selections;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Actions to and from nested maps, which is how both JSON lines and checkpoint rows hold them. */
final class ActionCodec {
  private static final DataType TEXTS = new MapType(STRING, STRING);
  private static final DataType LIST = new ArrayType(STRING);
  private static final DataType VECTOR =
      struct(
          "storageType",
          STRING,
          "pathOrInlineDv",
          STRING,
          "offset",
          INTEGER,
          "sizeInBytes",
          INTEGER,
          "cardinality",
          LONG);

  /**
   * The columns of a checkpoint. The first field of each is never NULL; an add's stats come last.
   */
  static final Field ADD =
      new Field(
          "add",
          struct(
              "path",
              STRING,
              "partitionValues",
              TEXTS,
              "size",
              LONG,
              "modificationTime",
              LONG,
              "dataChange",
              BOOLEAN,
              "tags",
              TEXTS,
              "deletionVector",
              VECTOR,
              "baseRowId",
              LONG,
              "defaultRowCommitVersion",
              LONG,
              "clusteringProvider",
              STRING,
              "stats",
              STRING));

  /** An add without its last field, the statistics. */
  static final Field BARE_ADD =
      ADD.withType(
          ((StructType) ADD.type())
              .select(Selections.range(0, ((StructType) ADD.type()).require("stats"))));

  static final Field REMOVE =
      new Field(
          "remove",
          struct(
              "path",
              STRING,
              "deletionTimestamp",
              LONG,
              "dataChange",
              BOOLEAN,
              "extendedFileMetadata",
              BOOLEAN,
              "partitionValues",
              TEXTS,
              "size",
              LONG,
              "deletionVector",
              VECTOR,
              "baseRowId",
              LONG,
              "defaultRowCommitVersion",
              LONG));
  static final Field SIDECAR = new Field("sidecar", struct("path", STRING));
  static final List<Field> HEADER =
      List.of(
          new Field(
              "protocol",
              struct(
                  "minReaderVersion",
                  INTEGER,
                  "minWriterVersion",
                  INTEGER,
                  "readerFeatures",
                  LIST,
                  "writerFeatures",
                  LIST)),
          new Field(
              "metaData",
              struct(
                  "id",
                  STRING,
                  "name",
                  STRING,
                  "description",
                  STRING,
                  "format",
                  struct("provider", STRING, "options", TEXTS),
                  "schemaString",
                  STRING,
                  "partitionColumns",
                  LIST,
                  "configuration",
                  TEXTS,
                  "createdTime",
                  LONG)),
          new Field("txn", struct("appId", STRING, "version", LONG, "lastUpdated", LONG)),
          new Field(
              "domainMetadata",
              struct("domain", STRING, "configuration", STRING, "removed", BOOLEAN)));

  /** The actions that a table's state depends on, so that a malformed one cannot be passed over. */
  private static final Set<String> REPLAYED =
      Set.of("add", "remove", "cdc", "metaData", "protocol", "txn", "domainMetadata");

  private ActionCodec() {}

  private static StructType struct(Object... namesAndTypes) {
    return new StructType(
        IntStream.range(0, namesAndTypes.length / 2)
            .mapToObj(
                i -> new Field((String) namesAndTypes[2 * i], (DataType) namesAndTypes[2 * i + 1]))
            .toList());
  }

  /** Returns the actions in a line. Unknown ones are ignored, as the protocol asks. */
  static List<Action> decode(Map<String, Object> line) {
    List<Action> actions = new ArrayList<>(1);
    line.forEach(
        (name, body) -> {
          boolean known = body != null && REPLAYED.contains(name);
          Action action = known || body instanceof Map ? decode(name, Json.object(body)) : null;
          if (action != null) {
            actions.add(action);
          }
        });
    return actions;
  }

  static @Nullable Action decode(String name, Map<String, Object> json) {
    return switch (name) {
      case "add" ->
          new AddFile(
              text(json, "path"),
              texts(json, "partitionValues"),
              number(json, "size"),
              requireNonNullElse(optionalNumber(json, "modificationTime"), 0L),
              dataChange(json),
              optionalText(json, "stats"),
              texts(json, "tags"),
              vector(json),
              optionalNumber(json, "baseRowId"),
              optionalNumber(json, "defaultRowCommitVersion"),
              optionalText(json, "clusteringProvider"));
      case "remove" ->
          new RemoveFile(
              text(json, "path"),
              optionalNumber(json, "deletionTimestamp"),
              dataChange(json),
              json.get("partitionValues") == null ? null : texts(json, "partitionValues"),
              optionalNumber(json, "size"),
              vector(json),
              optionalNumber(json, "baseRowId"),
              optionalNumber(json, "defaultRowCommitVersion"));
      case "cdc" ->
          new ChangeFile(text(json, "path"), texts(json, "partitionValues"), number(json, "size"));
      case "metaData" ->
          new Metadata(
              text(json, "id"),
              optionalText(json, "name"),
              optionalText(json, "description"),
              json.get("format") == null
                  ? "parquet"
                  : text(Json.object(json.get("format")), "provider"),
              requireNonNullElse(
                  optionalText(json, "schemaString"), SchemaJson.write(StructType.of())),
              list(json, "partitionColumns"),
              withoutNulls(texts(json, "configuration")),
              optionalNumber(json, "createdTime"));
      case "protocol" ->
          new Protocol(
              Json.required(json, "minReaderVersion", Integer.class),
              Json.required(json, "minWriterVersion", Integer.class),
              list(json, "readerFeatures"),
              list(json, "writerFeatures"));
      case "txn" ->
          new AppVersion(
              text(json, "appId"), number(json, "version"), optionalNumber(json, "lastUpdated"));
      case "domainMetadata" ->
          new DomainMetadata(
              text(json, "domain"),
              requireNonNullElse(optionalText(json, "configuration"), ""),
              Boolean.TRUE.equals(json.get("removed")));
      case "commitInfo" -> new CommitInfo(Collections.unmodifiableMap(json));
      default -> null;
    };
  }

  /** Returns a map with one entry: the action's name and its body. */
  static Map<String, Object> encode(Action action) {
    if (action instanceof AddFile add) {
      return Json.of(
          "add",
          Json.of(
              "path",
              add.path(),
              "partitionValues",
              add.partitionValues(),
              "size",
              add.size(),
              "modificationTime",
              add.modificationTime(),
              "dataChange",
              add.dataChange(),
              "stats",
              add.stats(),
              "tags",
              add.tags().isEmpty() ? null : add.tags(),
              "deletionVector",
              encode(add.deletionVector()),
              "baseRowId",
              add.baseRowId(),
              "defaultRowCommitVersion",
              add.defaultRowCommitVersion(),
              "clusteringProvider",
              add.clusteringProvider()));
    } else if (action instanceof RemoveFile remove) {
      return Json.of(
          "remove",
          Json.of(
              "path",
              remove.path(),
              "deletionTimestamp",
              remove.deletionTimestamp(),
              "dataChange",
              remove.dataChange(),
              "extendedFileMetadata",
              remove.partitionValues() != null && remove.size() != null,
              "partitionValues",
              remove.partitionValues(),
              "size",
              remove.size(),
              "deletionVector",
              encode(remove.deletionVector()),
              "baseRowId",
              remove.baseRowId(),
              "defaultRowCommitVersion",
              remove.defaultRowCommitVersion()));
    } else if (action instanceof ChangeFile change) {
      return Json.of(
          "cdc",
          Json.of(
              "path",
              change.path(),
              "partitionValues",
              change.partitionValues(),
              "size",
              change.size(),
              "dataChange",
              false));
    } else if (action instanceof Metadata table) {
      return Json.of(
          "metaData",
          Json.of(
              "id",
              table.id(),
              "name",
              table.name(),
              "description",
              table.description(),
              "format",
              Json.of("provider", table.format(), "options", Map.of()),
              "schemaString",
              table.schemaString(),
              "partitionColumns",
              table.partitionColumns(),
              "configuration",
              table.configuration(),
              "createdTime",
              table.createdTime()));
    } else if (action instanceof Protocol protocol) {
      // Even an empty list makes Spark refuse a table of a lower version.
      return Json.of(
          "protocol",
          Json.of(
              "minReaderVersion",
              protocol.minReaderVersion(),
              "minWriterVersion",
              protocol.minWriterVersion(),
              "readerFeatures",
              protocol.minReaderVersion() < Protocol.READER_FEATURES
                  ? null
                  : protocol.readerFeatures(),
              "writerFeatures",
              protocol.minWriterVersion() < Protocol.WRITER_FEATURES
                  ? null
                  : protocol.writerFeatures()));
    } else if (action instanceof AppVersion app) {
      return Json.of(
          "txn",
          Json.of(
              "appId", app.appId(), "version", app.version(), "lastUpdated", app.lastUpdated()));
    } else if (action instanceof DomainMetadata domain) {
      return Json.of(
          "domainMetadata",
          Json.of(
              "domain",
              domain.domain(),
              "configuration",
              domain.configuration(),
              "removed",
              domain.removed()));
    }
    return Json.of("commitInfo", ((CommitInfo) action).json());
  }

  private static @Nullable Map<String, Object> encode(@Nullable DeletionVector vector) {
    return vector == null
        ? null
        : Json.of(
            "storageType",
            vector.storageType(),
            "pathOrInlineDv",
            vector.pathOrInlineDv(),
            "offset",
            vector.offset(),
            "sizeInBytes",
            vector.sizeInBytes(),
            "cardinality",
            vector.cardinality());
  }

  static Object body(Action action) {
    return encode(action).values().iterator().next();
  }

  static byte[] lines(Stream<Map<String, Object>> lines) {
    return lines.map(line -> Json.write(line) + "\n").collect(joining()).getBytes(UTF_8);
  }

  private static @Nullable DeletionVector vector(Map<String, Object> file) {
    if (file.get("deletionVector") == null) {
      return null;
    }
    Map<String, Object> json = Json.object(file.get("deletionVector"));
    return new DeletionVector(
        text(json, "storageType"),
        text(json, "pathOrInlineDv"),
        Json.optional(json, "offset", Integer.class),
        Json.required(json, "sizeInBytes", Integer.class),
        number(json, "cardinality"));
  }

  private static boolean dataChange(Map<String, Object> json) {
    return !Boolean.FALSE.equals(json.get("dataChange"));
  }

  private static String text(Map<String, Object> json, String key) {
    return Json.required(json, key, String.class);
  }

  private static @Nullable String optionalText(Map<String, Object> json, String key) {
    return Json.optional(json, key, String.class);
  }

  private static long number(Map<String, Object> json, String key) {
    return Json.required(json, key, Long.class);
  }

  private static @Nullable Long optionalNumber(Map<String, Object> json, String key) {
    return Json.optional(json, key, Long.class);
  }

  private static List<String> list(Map<String, Object> json, String key) {
    List<?> values = Json.optional(json, key, List.class);
    return values == null ? List.of() : values.stream().map(String::valueOf).toList();
  }

  private static Map<String, String> withoutNulls(Map<String, String> texts) {
    Map<String, String> kept = new LinkedHashMap<>(texts);
    kept.values().removeIf(Objects::isNull);
    return Collections.unmodifiableMap(kept);
  }

  private static Map<String, String> texts(Map<String, Object> json, String key) {
    if (json.get(key) == null) {
      return Map.of();
    }
    Map<String, String> texts = new LinkedHashMap<>();
    Json.object(json.get(key))
        .forEach((name, value) -> texts.put(name, value == null ? null : value.toString()));
    return Collections.unmodifiableMap(texts);
  }
}
