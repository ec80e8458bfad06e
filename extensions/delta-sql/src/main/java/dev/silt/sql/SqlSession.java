package dev.silt.sql;

import dev.silt.ProgressListener;
import dev.silt.Rows;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.query.Catalog;
import dev.silt.internal.query.Input;
import dev.silt.internal.query.Parsed;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.statement.Run;
import dev.silt.internal.statement.Settings;
import dev.silt.internal.statement.Warehouse;
import dev.silt.log.SiltConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL in Spark's dialect. A session has its own settings, temporary views and current
 * database. It is not thread-safe, and holds nothing that needs closing.
 *
 * <p>A query with a join, an aggregate, a window or a sort runs on an embedded DuckDB, and needs
 * the JVM flag {@code --add-opens=java.base/java.nio=ALL-UNNAMED}.
 */
public final class SqlSession {
  private final Warehouse warehouse;
  private final Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private ProgressListener listener = (done, total) -> {};

  private SqlSession(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** A session in which tables are named by their paths, as {@code delta.`data/trades`}. */
  public static SqlSession open() {
    return open(null, SiltConfig.defaults());
  }

  /** A session in which a table can also be a name in a warehouse folder. */
  public static SqlSession open(String warehouse) {
    return open(warehouse, SiltConfig.defaults());
  }

  /**
   * The same with other settings than the defaults. Without a warehouse, tables have only paths.
   */
  public static SqlSession open(@Nullable String warehouse, SiltConfig config) {
    return new SqlSession(new Warehouse(warehouse, config));
  }

  /** Does what SQL's SET does. {@code ${key}} in a statement stands for the value. */
  public SqlSession set(String key, String value) {
    Settings.put(settings, key, value);
    return this;
  }

  /** Gives rows a name in this session. They are read at each use. */
  public SqlSession view(String name, Rows rows) {
    warehouse
        .views()
        .put(name, new Catalog.View(null, null, List.of(), () -> Input.of(rows.open())));
    return this;
  }

  /** Hears how much of each long statement is done. Default: nobody does. */
  public SqlSession onProgress(ProgressListener listener) {
    this.listener = listener;
    return this;
  }

  /**
   * Runs one statement, whose {@code ?} marks take the parameters, and returns its result. A query
   * is checked and tied to the tables' current versions now, and runs each time its rows are read.
   *
   * @throws InvalidExpressionException if the SQL is malformed or names what does not exist
   * @throws UnsupportedFeatureException if Silt cannot give Spark's result for a part of it
   */
  public Rows execute(String sql, @Nullable Object... parameters) {
    return new Run(
            Parsed.of(Settings.substitute(sql, settings), SqlText.of(sql, parameters).parameters()),
            warehouse,
            settings,
            listener)
        .execute();
  }

  /** Where the table of a name such as {@code sales.orders} is, or would be created. */
  public String location(String table) {
    return warehouse.place(Parsed.table(table));
  }

  /** Cuts a script at its semicolons. */
  public static List<String> split(String script) {
    List<String> statements = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    boolean open = false;
    for (Token token : Syntax.tokens(script)) {
      // A quote that is never closed takes the rest of the script.
      open |= token.getText().matches("['\"`]");
      if (token.getText().equals(";") && !open) {
        statements.add(text.toString().stripTrailing());
        text.setLength(0);
      } else if (token.getChannel() == Token.DEFAULT_CHANNEL || !text.isEmpty()) {
        text.append(token.getText());
      }
    }
    statements.add(text.toString().stripTrailing());
    return statements.stream().filter(statement -> !statement.isEmpty()).toList();
  }
}
