package dev.silt.types;

import dev.silt.internal.util.Names;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a struct.
 *
 * @param metadata JSON values by key, such as {@code comment}
 */
public record Field(String name, DataType type, boolean nullable, Map<String, Object> metadata)
    implements Serializable {
  public Field {
    metadata =
        metadata.isEmpty() ? Map.of() : Collections.unmodifiableMap(new LinkedHashMap<>(metadata));
  }

  public Field(String name, DataType type, boolean nullable) {
    this(name, type, nullable, Map.of());
  }

  /** A field that may be NULL, with no metadata. */
  public Field(String name, DataType type) {
    this(name, type, true);
  }

  public Field withName(String name) {
    return new Field(name, type, nullable, metadata);
  }

  public Field withType(DataType type) {
    return new Field(name, type, nullable, metadata);
  }

  public Field withNullable(boolean nullable) {
    return new Field(name, type, nullable, metadata);
  }

  /** Returns this field with one metadata entry set, or removed if {@code value} is null. */
  public Field withMetadata(String key, @Nullable Object value) {
    Map<String, Object> changed = new LinkedHashMap<>(metadata);
    changed.compute(key, (k, old) -> value);
    return new Field(name, type, nullable, changed);
  }

  @Override
  public String toString() {
    return Names.quote(name) + " " + type + (nullable ? "" : " NOT NULL");
  }
}
