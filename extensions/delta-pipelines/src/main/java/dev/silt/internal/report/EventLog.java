package dev.silt.internal.report;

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
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One run's part of a pipeline's event log. Its first commit gives the run a number, and a run
 * stops writing once there is a higher one. That keeps two runs apart where there is no lock.
 * Thread-safe.
 */
public final class EventLog {
  private static final String RUNS = "silt.pipeline.run";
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

  public EventLog(Places places, Map<String, String> properties) {
    this.places = places;
    SiltConfig config = places.warehouse.config();
    Create create =
        DeltaTable.create(places.table(places.eventLogName()), config).schema(SCHEMA).ifNotExists();
    properties.forEach(create::property);
    table = create.execute();
    started = config.clock().instant();
    run = newest() + 1;
    add("create_update", null, "Update " + run + " has started.", null, Map.of());
    if (table
        .append(Rows.ofMaps(SCHEMA, List.copyOf(unwritten)))
        .idempotent(RUNS, run)
        .execute()
        .skipped()) {
      throw Journal.overtaken();
    }
    unwritten.clear();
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

  /** Logs one update of a table. */
  public synchronized void flow(TableResult result, Map<String, Long> more) {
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
    add(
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
            Json.of("dropped_records", result.dropped(), "expectations", expectations)));
    if (result.state() != TableResult.State.UNCHANGED) {
      write();
    }
  }

  public synchronized void finish(PipelineResult result, boolean stopped) {
    DeltaException error =
        result.tables().stream()
            .map(TableResult::error)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    String state = error != null ? "FAILED" : stopped ? "STOPPED" : "COMPLETED";
    add(
        "update_progress",
        null,
        "Update %s has %s.".formatted(run, Names.lower(state)),
        error,
        Map.of("state", state));
    write();
  }

  private void add(
      String type,
      @Nullable String flow,
      String message,
      @Nullable DeltaException error,
      Map<String, Object> details) {
    unwritten.add(
        Json.of(
            "id",
            UUID.randomUUID().toString(),
            "sequence",
            sequence++,
            "origin",
            Json.of(
                "pipeline_name",
                places.pipeline,
                "update_id",
                Long.toString(run),
                "flow_name",
                flow),
            "timestamp",
            places.warehouse.config().clock().instant(),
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
            type));
  }

  /** Events that cannot be written wait for the next ones, and fail no table. */
  private void write() {
    Upkeep.quietly(
        table.location(),
        () -> {
          table.append(Rows.ofMaps(SCHEMA, List.copyOf(unwritten))).execute();
          unwritten.clear();
        });
  }
}
