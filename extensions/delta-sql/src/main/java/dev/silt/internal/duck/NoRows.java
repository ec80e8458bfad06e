package dev.silt.internal.duck;

import java.sql.Connection;
import java.sql.SQLException;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;

/**
 * The table function {@code no_rows(n)}, which has no rows but tells DuckDB's planner that it has
 * so many.
 */
final class NoRows implements DuckDBTableFunction<Long, Long, Void> {
  static void register(Connection connection) throws SQLException {
    try (DuckDBTableFunctionBuilder function = DuckDBFunctions.tableFunction()) {
      function
          .withName("no_rows")
          .withParameter(long.class)
          .withFunction(new NoRows())
          .register(connection);
    }
  }

  @Override
  public Long bind(DuckDBTableFunctionBindInfo info) {
    long rows = info.getParameter(0).getLong();
    info.addResultColumn("nothing", Integer.class).setCardinality(rows, false);
    return rows;
  }

  @Override
  public Long init(DuckDBTableFunctionInitInfo info) {
    return info.getBindData();
  }

  @Override
  public long apply(DuckDBTableFunctionCallInfo call, DuckDBDataChunkWriter output) {
    return 0;
  }
}
