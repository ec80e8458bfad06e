package dev.silt.cli;

import dev.silt.internal.report.Report;
import dev.silt.pipeline.TableResult;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Prints a line for each table that has changed or failed and, on a terminal, one below them of
 * those that are running.
 */
final class PipelineProgress implements Consumer<TableResult> {
  private static final int WIDTH = 78;

  private final PrintWriter out;
  private final boolean terminal;
  private final Map<String, TableResult> tables = new LinkedHashMap<>();
  private boolean drawn;

  PipelineProgress(PrintWriter out, boolean terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  @Override
  public void accept(TableResult table) {
    TableResult before = tables.put(table.name(), table);
    clear();
    long rows = before == null ? 0 : table.rows() - before.rows();
    if (before != null && (rows > 0 || table.error() != null)) {
      out.println(
          table.name()
              + (table.error() != null
                  ? " failed"
                  : ": "
                      + Report.count(rows, "row")
                      + " in "
                      + Report.seconds(table.time().minus(before.time()))));
    }
    List<String> running = named(TableResult.State.RUNNING);
    if (terminal && !running.isEmpty()) {
      String line =
          "[%s/%s] %s"
              .formatted(
                  tables.size() - running.size() - named(TableResult.State.WAITING).size(),
                  tables.size(),
                  String.join(", ", running));
      out.print(line.substring(0, Math.min(WIDTH, line.length())));
      drawn = true;
    }
    out.flush();
  }

  private List<String> named(TableResult.State state) {
    return tables.values().stream()
        .filter(table -> table.state() == state)
        .map(TableResult::name)
        .toList();
  }

  void clear() {
    out.print(drawn ? "\r" + " ".repeat(WIDTH) + "\r" : "");
    out.flush();
    drawn = false;
  }
}
