package dev.silt.internal.query;

import dev.silt.internal.dialect.StatementParser.QueryContext;
import dev.silt.internal.dialect.StatementParser.TableContext;
import dev.silt.log.SiltConfig;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the names in a query's FROM stand for. */
public interface Catalog {
  SiltConfig config();

  /** A temporary view's definition, or null. */
  @Nullable View view(String name);

  /** A table's location. */
  String locate(TableContext table);

  /** A view's rows: a query with names for its columns, or rows from Java. */
  record View(
      @Nullable Parsed statement,
      @Nullable QueryContext query,
      List<String> columns,
      @Nullable Supplier<Input> rows) {}
}
