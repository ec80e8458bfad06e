package dev.silt.action;

import dev.silt.internal.protocol.SchemaJson;
import dev.silt.types.StructType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table's identity, schema and properties.
 *
 * @param format the format of the data files; only {@code parquet} can be read
 * @param schemaString the schema as JSON
 */
public record Metadata(
    String id,
    @Nullable String name,
    @Nullable String description,
    String format,
    String schemaString,
    List<String> partitionColumns,
    Map<String, String> configuration,
    @Nullable Long createdTime)
    implements Action {

  /** Describes a new table. */
  public static Metadata of(
      StructType schema, List<String> partitionColumns, Map<String, String> properties) {
    return new Metadata(
        UUID.randomUUID().toString(),
        null,
        null,
        "parquet",
        SchemaJson.write(schema),
        List.copyOf(partitionColumns),
        new TreeMap<>(properties),
        System.currentTimeMillis());
  }

  /** Parses the schema. */
  public StructType schema() {
    return SchemaJson.parse(schemaString);
  }

  public Metadata withId(String id) {
    return new Metadata(
        id, name, description, format, schemaString, partitionColumns, configuration, createdTime);
  }

  public Metadata withDescription(@Nullable String description) {
    return new Metadata(
        id, name, description, format, schemaString, partitionColumns, configuration, createdTime);
  }

  public Metadata withSchema(StructType schema) {
    return new Metadata(
        id,
        name,
        description,
        format,
        SchemaJson.write(schema),
        partitionColumns,
        configuration,
        createdTime);
  }

  public Metadata withPartitionColumns(List<String> columns) {
    return new Metadata(
        id,
        name,
        description,
        format,
        schemaString,
        List.copyOf(columns),
        configuration,
        createdTime);
  }

  /** Sets a property, or removes it if {@code value} is null. */
  public Metadata withProperty(String key, @Nullable String value) {
    Map<String, String> changed = new TreeMap<>(configuration);
    changed.compute(key, (k, old) -> value);
    return withProperties(changed);
  }

  /** Replaces all properties. */
  public Metadata withProperties(Map<String, String> properties) {
    return new Metadata(
        id,
        name,
        description,
        format,
        schemaString,
        partitionColumns,
        Collections.unmodifiableMap(new TreeMap<>(properties)),
        createdTime);
  }
}
