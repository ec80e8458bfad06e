package dev.silt.internal.schema;

import dev.silt.action.Metadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Names;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The columns and fields that constraints and generated columns read. */
public final class RuleUses {
  private RuleUses() {}

  /** One rule reads what is at a path. */
  public record Use(String rule, String sql, List<String> path) {
    public InvalidOperationException refusal(List<String> changed, String verb) {
      return new InvalidOperationException(
          "%s cannot be %s, as %s (%s) uses it. Drop that first."
              .formatted(Names.quote(changed), verb, rule, sql));
    }
  }

  public static List<Use> of(Metadata table) {
    StructType schema = table.schema();
    Map<String, String> rules = new TreeMap<>();
    TableProperty.constraints(table)
        .forEach((name, sql) -> rules.put("the constraint " + name, sql));
    for (Field field : schema.fields()) {
      if (field.metadata().get(Ddl.GENERATION) instanceof String sql) {
        rules.put("the generated column " + field.name(), sql);
      }
    }
    return rules.entrySet().stream()
        .flatMap(
            rule ->
                Exprs.paths(SqlText.of(rule.getValue()).bind(Scope.of(schema)))
                    .map(used -> Exprs.fields(schema, used).stream().map(Field::name).toList())
                    .map(path -> new Use(rule.getKey(), rule.getValue(), path)))
        .toList();
  }
}
