package dev.silt.internal.model;

import dev.silt.internal.expr.Text;
import dev.silt.internal.statement.Warehouse;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A dataset as it is declared. */
public final class Definition {
  public static final String QUARANTINE = "pipelines.quarantine";
  public static final String RESET_ALLOWED = "pipelines.reset.allowed";
  public static final String INTERVAL = "pipelines.trigger.interval";

  /** In lower case. */
  public final String name;

  public final Kind kind;
  public final Origin origin;
  public final List<Expectation> expectations = new ArrayList<>();
  public final Map<String, String> properties = new TreeMap<>();

  /** The declared columns. If all are VOID, they only name the query's. */
  public StructType columns = StructType.of();

  public List<String> partitionBy = List.of();
  public List<String> clusterBy = List.of();
  public @Nullable String comment;
  public @Nullable String location;
  public @Nullable Transform transform;

  /** Whether it is stored outside the database. */
  public boolean hidden;

  /** The kinds of dataset. */
  public enum Kind {
    STREAMING_TABLE,
    MATERIALIZED_VIEW,
    VIEW
  }

  Definition(String name, Kind kind, Origin origin) {
    this.name = name;
    this.kind = kind;
    this.origin = origin;
  }

  public void expect(String rule, String condition, Expectation.Action action) {
    if (expectations.stream().anyMatch(other -> other.name().equalsIgnoreCase(rule))) {
      throw origin.error("%s has two expectations called %s. Rename one.".formatted(name, rule));
    }
    expectations.add(new Expectation(name, rule, condition, action));
  }

  public boolean declaresTypes() {
    return columns.fields().stream().anyMatch(column -> column.type() != Primitive.VOID);
  }

  /** The table that takes the dropped rows. */
  public @Nullable String quarantine() {
    String table = properties.get(QUARANTINE);
    return table == null ? null : Warehouse.plain(table);
  }

  public boolean allowsReset() {
    return (Boolean) Text.parse(properties.getOrDefault(RESET_ALLOWED, "true"), Primitive.BOOLEAN);
  }
}
