package dev.silt.internal.compile;

import static java.util.stream.Collectors.joining;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Text;
import dev.silt.internal.query.Trees;
import dev.silt.internal.sql.Literals;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Spells names and values in the SQL that both engines read. */
public final class Sql {
  private Sql() {}

  public static String name(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String names(List<String> names) {
    return each(names, "%s", ", ");
  }

  /** Puts each name into a template, in place of {@code %1$s}. */
  static String each(List<String> names, String template, String separator) {
    return names.stream().map(name -> template.formatted(name(name))).collect(joining(separator));
  }

  /** The condition that the relations {@code e} and {@code k} agree in some columns. */
  static String same(List<String> names) {
    return each(names, "e.%1$s <=> k.%1$s", " AND ");
  }

  /** A parameter's value. A collection stands for its elements, as in an IN list. */
  static String literal(@Nullable Object value) {
    if (value instanceof Collection<?> elements) {
      return elements.isEmpty()
          ? "NULL"
          : elements.stream().map(Sql::literal).collect(joining(", "));
    }
    DataType type = Literals.typeOf(value);
    if (type.isNested()) {
      throw Trees.unsupported(
          "A parameter of type " + type + " in a pipeline", "Build the value in SQL");
    }
    Expr.Literal literal = Expr.Literal.of(type, value);
    return value == null || type == Primitive.STRING || type == Primitive.BINARY
        ? literal.toString()
        : "CAST('%s' AS %s)".formatted(Text.format(literal.vector(), 0), type);
  }
}
