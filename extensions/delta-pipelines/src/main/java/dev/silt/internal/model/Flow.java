package dev.silt.internal.model;

import dev.silt.internal.query.Parsed;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;

/**
 * A query that fills a dataset.
 *
 * @param tree a query, or the statement of a flow of changes
 */
public record Flow(
    String name,
    String target,
    boolean once,
    Parsed statement,
    ParserRuleContext tree,
    Origin origin) {
  public <T> T naming(Supplier<T> action) {
    return origin.naming(tree, action);
  }
}
