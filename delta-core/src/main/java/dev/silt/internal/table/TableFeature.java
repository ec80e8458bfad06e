package dev.silt.internal.table;

import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each table feature that Silt honours, described once. Any other is refused by name. */
public enum TableFeature {
  APPEND_ONLY("appendOnly", 1, 2, when(TableProperty.APPEND_ONLY)),
  INVARIANTS(
      "invariants",
      1,
      2,
      fields(field -> !field.nullable() || field.metadata().containsKey(ColumnKeys.INVARIANT))),
  CHECK_CONSTRAINTS(
      "checkConstraints",
      1,
      3,
      (metadata, schema) -> !TableProperty.constraints(metadata).isEmpty()),
  CHANGE_DATA_FEED("changeDataFeed", 1, 4, when(TableProperty.CHANGE_DATA_FEED)),
  GENERATED_COLUMNS("generatedColumns", 1, 4, marked(Ddl.GENERATION)),
  COLUMN_MAPPING(
      "columnMapping",
      2,
      5,
      (metadata, schema) -> TableProperty.COLUMN_MAPPING.of(metadata) != ColumnMapping.NONE),
  IDENTITY_COLUMNS("identityColumns", 1, 6, marked(Ddl.IDENTITY_START)),
  COLUMN_DEFAULTS("allowColumnDefaults", 1, 7, marked(Ddl.DEFAULT)),
  DELETION_VECTORS("deletionVectors", 3, 7, when(TableProperty.DELETION_VECTORS)),
  TIMESTAMP_NTZ(
      "timestampNtz",
      3,
      7,
      (metadata, schema) -> Types.contains(schema, type -> type == Primitive.TIMESTAMP_NTZ)),
  TYPE_WIDENING("typeWidening", 3, 7, when(TableProperty.TYPE_WIDENING)),
  VARIANT(
      "variantType",
      3,
      7,
      (metadata, schema) -> Types.contains(schema, type -> type == Primitive.VARIANT)),
  VARIANT_SHREDDING("variantShredding", 3, 7, when(TableProperty.VARIANT_SHREDDING), "variantType"),
  V2_CHECKPOINT("v2Checkpoint", 3, 7, when(TableProperty.V2_CHECKPOINTS)),
  VACUUM_PROTOCOL_CHECK("vacuumProtocolCheck", 3, 7, (metadata, schema) -> false),
  IN_COMMIT_TIMESTAMPS("inCommitTimestamp", 1, 7, when(TableProperty.IN_COMMIT_TIMESTAMPS)),
  DOMAIN_METADATA("domainMetadata", 1, 7, (metadata, schema) -> false),
  ROW_TRACKING("rowTracking", 1, 7, when(TableProperty.ROW_TRACKING), "domainMetadata"),
  CLUSTERING("clustering", 1, 7, (metadata, schema) -> false, "domainMetadata"),
  MATERIALIZE_PARTITION_COLUMNS(
      "materializePartitionColumns", 1, 7, when(TableProperty.MATERIALIZE_PARTITION_COLUMNS));

  private static final String PREVIEW = "-preview";

  private final String protocolName;
  private final int readerVersion;
  private final int writerVersion;

  @SuppressWarnings("ImmutableEnumChecker") // The tests are stateless.
  private final BiPredicate<Metadata, StructType> neededBy;

  private final @Nullable String prerequisite;

  TableFeature(
      String protocolName,
      int readerVersion,
      int writerVersion,
      BiPredicate<Metadata, StructType> neededBy) {
    this(protocolName, readerVersion, writerVersion, neededBy, null);
  }

  TableFeature(
      String protocolName,
      int readerVersion,
      int writerVersion,
      BiPredicate<Metadata, StructType> neededBy,
      @Nullable String prerequisite) {
    this.protocolName = protocolName;
    this.readerVersion = readerVersion;
    this.writerVersion = writerVersion;
    this.neededBy = neededBy;
    this.prerequisite = prerequisite;
  }

  private static BiPredicate<Metadata, StructType> when(TableProperty<Boolean> property) {
    return (metadata, schema) -> property.of(metadata);
  }

  private static BiPredicate<Metadata, StructType> fields(Predicate<Field> test) {
    return (metadata, schema) -> Types.containsField(schema, test);
  }

  private static BiPredicate<Metadata, StructType> marked(String key) {
    return fields(field -> field.metadata().containsKey(key));
  }

  public String protocolName() {
    return protocolName;
  }

  /** Returns the feature of that name, in any letter case. */
  public static TableFeature named(String name) {
    return Stream.of(values())
        .filter(feature -> feature.protocolName.equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new UnsupportedFeatureException(
                    "The table feature %s is not supported. %s"
                        .formatted(
                            name,
                            Names.suggestion(
                                name,
                                Stream.of(values()).map(TableFeature::protocolName).toList()))));
  }

  /** Whether a protocol lists this feature, or has a version that implies it. */
  public boolean in(Protocol protocol) {
    if (protocol.minWriterVersion() < Protocol.WRITER_FEATURES) {
      return protocol.minWriterVersion() >= writerVersion
          && protocol.minReaderVersion() >= readerVersion;
    }
    return protocol.writerFeatures().stream().anyMatch(this::isNamed);
  }

  private boolean isNamed(String name) {
    return name.equals(protocolName) || name.equals(protocolName + PREVIEW);
  }

  /** The features that a table with this metadata must have. */
  public static List<TableFeature> neededBy(Metadata metadata) {
    StructType schema = metadata.schema();
    return Stream.of(values()).filter(feature -> feature.neededBy.test(metadata, schema)).toList();
  }

  /** The features of a protocol that Silt knows. */
  public static List<TableFeature> of(Protocol protocol) {
    return Stream.of(values()).filter(feature -> feature.in(protocol)).toList();
  }

  /** Returns the lowest protocol that has all that the given one has, and these features too. */
  public static Protocol upgrade(Protocol protocol, Collection<TableFeature> features) {
    List<TableFeature> missing =
        features.stream()
            .flatMap(
                feature ->
                    feature.prerequisite == null
                        ? Stream.of(feature)
                        : Stream.of(named(feature.prerequisite), feature))
            .filter(feature -> !feature.in(protocol))
            .toList();
    int reader =
        missing.stream()
            .mapToInt(feature -> feature.readerVersion)
            .reduce(protocol.minReaderVersion(), Math::max);
    int writer =
        missing.stream()
            .mapToInt(feature -> feature.writerVersion)
            .reduce(protocol.minWriterVersion(), Math::max);
    if (missing.isEmpty() || writer < Protocol.WRITER_FEATURES) {
      return missing.isEmpty() ? protocol : new Protocol(reader, writer, List.of(), List.of());
    }
    Set<String> writers = new LinkedHashSet<>(protocol.writerFeatures());
    Set<String> readers = new LinkedHashSet<>(protocol.readerFeatures());
    // What an old version number implied may be in use, so it is now spelled out.
    List<TableFeature> implied =
        of(protocol).stream()
            .filter(feature -> feature.writerVersion < Protocol.WRITER_FEATURES)
            .toList();
    for (TableFeature feature : Stream.concat(implied.stream(), missing.stream()).toList()) {
      writers.add(feature.protocolName);
      if (feature.readerVersion > 1 && reader == Protocol.READER_FEATURES) {
        readers.add(feature.protocolName);
      }
    }
    return new Protocol(reader, writer, List.copyOf(readers), List.copyOf(writers));
  }

  public static void checkReadable(Protocol protocol) {
    check(
        "read",
        "reader",
        protocol.minReaderVersion(),
        Protocol.READER_FEATURES,
        protocol.readerFeatures());
  }

  public static void checkWritable(Protocol protocol) {
    checkReadable(protocol);
    check(
        "write",
        "writer",
        protocol.minWriterVersion(),
        Protocol.WRITER_FEATURES,
        protocol.writerFeatures());
  }

  private static void check(
      String verb, String role, int version, int highest, List<String> features) {
    if (version > highest) {
      throw new UnsupportedFeatureException(
          "The table needs %s protocol version %s, and Silt supports up to %s. Upgrade Silt."
              .formatted(role, version, highest));
    }
    List<String> unknown =
        features.stream()
            .filter(name -> Stream.of(values()).noneMatch(feature -> feature.isNamed(name)))
            .toList();
    if (!unknown.isEmpty()) {
      throw new UnsupportedFeatureException(
          "Silt cannot %s a table with the table feature %s. Use an engine that supports it, or drop the feature there."
              .formatted(verb, String.join(", ", unknown)));
    }
  }
}
