package dev.silt.internal.report;

import dev.silt.Append;
import dev.silt.Create;
import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.errors.DeltaException;
import dev.silt.internal.model.Places;
import dev.silt.internal.state.Journal;
import dev.silt.internal.table.Upkeep;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Names;
import dev.silt.log.SiltConfig;
import dev.silt.pipeline.PipelineResult;
import dev.silt.pipeline.TableResult;
import dev.silt.sql.LoadReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run's part of a pipeline's event log. Its first commit gives the run a number, and a run
 * stops writing once there is a higher one. That keeps two runs apart where there is no lock.
 * Thread-safe.
 *
 * <p>A table's commit and its event cannot be one. So each batch keeps a {@link #draft} of the
 * event with the table's progress, and the run after one that did not finish logs the drafts that
 * are missing.
 */
public final class EventLog {
  private static final String RUNS = "silt.pipeline.run";
  private static final String FINISHED = "silt.pipeline.finished";
  private static final String SCHEMA =
      """
      id STRING, sequence BIGINT, origin STRUCT<pipeline_name: STRING, update_id: STRING, flow_name: STRING>, timestamp TIMESTAMP,
      message STRING, level STRING, maturity_level STRING, error STRING, details STRING, event_type STRING""";

  private final Places places;
  private final DeltaTable table;
  private final Instant started;
  private final long run;
  private final List<Map<String, Object>> unwritten = new ArrayList<>();
  private long sequence;

  /** {@code drafts} gives the last one of each table. */
  public EventLog(
      Places places, Map<String, String> properties, Supplier<List<Map<String, Object>>> drafts) {
    this.places = places;
    SiltConfig config = places.warehouse.config();
    Create create =
        DeltaTable.create(places.table(places.eventLogName()), config).schema(SCHEMA).ifNotExists();
    properties.forEach(create::property);
    table = create.execute();
    started = config.clock().instant();
    run = newest() + 1;
    long finished = table.appVersion(FINISHED).orElse(0);
    if (finished < run - 1) {
      drafts.get().stream()
          .filter(draft -> runOf(draft) > finished && !isLogged(draft))
          .forEach(unwritten::add);
    }
    unwritten.add(event("create_update", null, "Update " + run + " has started.", null, Map.of()));
    if (append().idempotent(RUNS, run).execute().skipped()) {
      throw Journal.overtaken();
    }
    unwritten.clear();
  }

  private static long runOf(Map<String, Object> event) {
    return Long.parseLong(
        Json.required(Json.object(event.get("origin")), "update_id", String.class));
  }

  private boolean isLogged(Map<String, Object> event) {
    return table.scan().where("id = ?", event.get("id")).count() > 0;
  }

  public long run() {
    return run;
  }

  public Instant started() {
    return started;
  }

  private long newest() {
    return table.log().snapshot().appVersion(RUNS).orElse(0);
  }

  public void checkNewest() {
    if (newest() != run) {
      throw Journal.overtaken();
    }
  }

  /** Logs one update of a table, in place of its drafts. */
  public synchronized void flow(UUID id, TableResult result, Map<String, Long> more) {
    unwritten.add(draft(id, result, more));
    if (result.state() != TableResult.State.UNCHANGED || !result.files().equals(LoadReport.CLEAN)) {
      write(false);
    }
  }

  /** The event of a table's update so far, as JSON. */
  public synchronized Map<String, Object> draft(
      UUID id, TableResult result, Map<String, Long> more) {
    String status =
        switch (result.state()) {
          case FAILED -> "FAILED";
          case BLOCKED -> "SKIPPED";
          default -> "COMPLETED";
        };
    Map<String, Long> metrics = new TreeMap<>(more);
    metrics.putAll(
        Map.of("num_output_rows", result.rows(), "duration_ms", result.time().toMillis()));
    List<Map<String, Object>> expectations =
        result.expectations().stream()
            .map(
                rule ->
                    Json.of(
                        "name",
                        rule.name(),
                        "dataset",
                        rule.dataset(),
                        "passed_records",
                        rule.passed(),
                        "failed_records",
                        rule.failed()))
            .toList();
    Map<String, Object> event =
        event(
            "flow_progress",
            result.name(),
            "%s is %s.".formatted(result.name(), Report.word(result.state())),
            result.error(),
            Json.of(
                "status",
                status,
                "state",
                result.state().name(),
                "metrics",
                metrics,
                "data_quality",
                Json.of("dropped_records", result.dropped(), "expectations", expectations),
                "files",
                files(result.files())));
    event.put("id", id.toString());
    return event;
  }

  private static Map<String, Object> files(LoadReport report) {
    return Json.of(
        "dropped_records", report.rowsDropped(),
        "nulled_records", report.rowsNulled(),
        "rescued_records", report.rowsRescued(),
        "replaced_records", report.rowsReplaced(),
        "corrupt_files", report.corruptFiles(),
        "unfinished_files", report.unfinishedFiles(),
        "notes", report.notes());
  }

  public synchronized void finish(PipelineResult result, boolean stopped) {
    DeltaException error =
        result.tables().stream()
            .map(TableResult::error)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    String state = error != null ? "FAILED" : stopped ? "STOPPED" : "COMPLETED";
    unwritten.add(
        event(
            "update_progress",
            null,
            "Update %s has %s.".formatted(run, Names.lower(state)),
            error,
            Map.of("state", state)));
    write(true);
  }

  private Map<String, Object> event(
      String type,
      @Nullable String flow,
      String message,
      @Nullable DeltaException error,
      Map<String, Object> details) {
    return Json.of(
        "id",
        UUID.randomUUID().toString(),
        "sequence",
        sequence++,
        "origin",
        Json.of(
            "pipeline_name", places.pipeline, "update_id", Long.toString(run), "flow_name", flow),
        "timestamp",
        places.warehouse.config().clock().instant().toString(),
        "message",
        message,
        "level",
        error == null ? "INFO" : "ERROR",
        "maturity_level",
        "STABLE",
        "error",
        error == null ? null : error.getMessage(),
        "details",
        Json.write(Map.of(type, details)),
        "event_type",
        type);
  }

  private Append append() {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Map<String, Object> event : unwritten) {
      Map<String, Object> row = new HashMap<>(event);
      row.put("timestamp", Instant.parse(Json.required(event, "timestamp", String.class)));
      rows.add(row);
    }
    return table.append(Rows.ofMaps(SCHEMA, rows));
  }

  /** Events that cannot be written wait for the next ones, and fail no table. */
  private void write(boolean last) {
    Upkeep.quietly(
        table.location(),
        () -> {
          boolean overtaken = newest() != run;
          if (overtaken) {
            unwritten.removeIf(this::isLogged);
          }
          (last && !overtaken ? append().idempotent(FINISHED, run) : append()).execute();
          unwritten.clear();
        });
  }
}
