package dev.silt.engines;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DuckDB on two threads. It reads bare Parquet files, and shows what native code can do. */
final class DuckEngine implements EngineMain.Engine {
  private final Connection connection;

  DuckEngine() throws SQLException {
    connection =
        DriverManager.getConnection("jdbc:duckdb:;threads=2;autoinstall_known_extensions=false");
  }

  /** Runs SQL, and returns the first value of its result as text. */
  @Override
  public List<List<@Nullable Object>> run(List<String> request) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(request.get(1))) {
        return List.of();
      }
      try (ResultSet result = statement.getResultSet()) {
        return result.next() ? List.of(List.of(result.getString(1))) : List.of();
      }
    }
  }
}
