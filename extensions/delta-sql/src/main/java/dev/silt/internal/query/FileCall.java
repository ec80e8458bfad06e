package dev.silt.internal.query;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.ArgumentContext;
import dev.silt.internal.dialect.StatementParser.ExpressionContext;
import dev.silt.internal.dialect.StatementParser.RelationContext;
import dev.silt.types.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * The arguments of {@code read_files} or {@code cloud_files}. Options are without the prefix {@code
 * cloudFiles.}.
 */
public record FileCall(String path, Map<String, String> options) {
  public static FileCall of(RelationContext call, Parsed statement) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    BiConsumer<Object, Object> put =
        (name, value) ->
            options.put(
                String.valueOf(name).replaceFirst("(?i)^cloudFiles\\.", ""), String.valueOf(value));
    List<ExpressionContext> positional = new ArrayList<>();
    for (ArgumentContext argument : call.argument()) {
      if (argument.identifier() == null) {
        positional.add(argument.expression());
      } else {
        put.accept(
            Trees.name(argument.identifier()),
            statement.constant(argument.expression(), Primitive.STRING));
      }
    }
    if (positional.size() == 3 && statement.constant(positional.get(2)) instanceof Map<?, ?> more) {
      more.forEach(put);
    } else if (positional.isEmpty() || positional.size() > 2) {
      throw new InvalidExpressionException(
          "%s has the wrong arguments. Give a path, and options such as format => 'csv'."
              .formatted(Trees.name(call.function)));
    }
    if (positional.size() > 1) {
      put.accept("format", statement.constant(positional.get(1), Primitive.STRING));
    }
    return new FileCall((String) statement.constant(positional.get(0), Primitive.STRING), options);
  }
}
