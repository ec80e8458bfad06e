package dev.silt.internal.run;

import dev.silt.errors.DeltaException;
import dev.silt.internal.compile.Compiler;
import dev.silt.internal.engine.Sink;
import dev.silt.internal.model.Expectation;
import dev.silt.pipeline.TableResult;
import dev.silt.sql.LoadReport;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The figures of some batches. */
final class Tally {
  long rows;
  long dropped;
  LoadReport files = LoadReport.CLEAN;
  final Map<String, Long> metrics = new TreeMap<>();
  private final Map<List<String>, TableResult.Quality> quality = new LinkedHashMap<>();

  /** Counts what a sink's expectations did. */
  void tested(Sink sink, Sink.Counts counts) {
    dropped += counts.dropped();
    for (int i = 0; i < sink.rules().size(); i++) {
      Expectation rule = sink.rules().get(i);
      long failed = counts.broken().get(i);
      if (!rule.dataset().isEmpty()) {
        add(
            new TableResult.Quality(
                rule.dataset(), rule.name(), counts.written() + counts.dropped() - failed, failed));
      }
    }
  }

  private void add(TableResult.Quality more) {
    quality.merge(
        List.of(more.dataset(), more.name()),
        more,
        (a, b) ->
            new TableResult.Quality(
                a.dataset(), a.name(), a.passed() + b.passed(), a.failed() + b.failed()));
  }

  void add(Tally other) {
    rows += other.rows;
    dropped += other.dropped;
    files = files.plus(other.files);
    other.metrics.forEach((name, value) -> metrics.merge(name, value, Long::sum));
    other.quality.values().forEach(this::add);
  }

  TableResult result(
      TableResult table, TableResult.State state, Duration time, @Nullable DeltaException error) {
    return new TableResult(
        table.name(),
        table.kind(),
        table.reads(),
        state,
        rows,
        dropped,
        metrics.getOrDefault(Compiler.LATE_ROWS, 0L),
        List.copyOf(quality.values()),
        files,
        time,
        error);
  }
}
