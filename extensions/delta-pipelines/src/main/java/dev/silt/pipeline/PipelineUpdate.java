package dev.silt.pipeline;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.compile.World;
import dev.silt.internal.engine.Engine;
import dev.silt.internal.model.Definition;
import dev.silt.internal.run.Runner;
import dev.silt.internal.util.Names;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * One run of a pipeline. Each table commits its rows and its progress together, so a run may be
 * killed at any moment. Tables that do not depend on each other run side by side, and a failure of
 * the storage is tried again.
 */
public final class PipelineUpdate {
  private final Pipeline pipeline;
  private final Set<String> chosen = new LinkedHashSet<>();
  private final Set<String> reset = new LinkedHashSet<>();
  private final CountDownLatch stop = new CountDownLatch(1);
  private boolean resetsAll;
  private boolean continuous;
  private String engine = "local";
  private Consumer<TableResult> listener = table -> {};

  PipelineUpdate(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  /** Updates only these tables, and those named for a full refresh. Default: all. */
  public PipelineUpdate refresh(String... tables) {
    chosen.addAll(List.of(tables));
    return this;
  }

  /**
   * Makes these tables anew from what their sources have now, and updates only them and those named
   * for a refresh. With no names, all. A table whose {@code pipelines.reset.allowed} is false gets
   * an ordinary update.
   */
  public PipelineUpdate fullRefresh(String... tables) {
    resetsAll |= tables.length == 0;
    reset.addAll(List.of(tables));
    return this;
  }

  /**
   * Goes on updating, each {@code pipelines.trigger.interval}, until {@link #stop()} or until no
   * table is left that has not failed.
   */
  public PipelineUpdate continuous() {
    continuous = true;
    return this;
  }

  /**
   * What runs the queries: {@code local}, the default, or {@code spark}. It may differ from run to
   * run.
   */
  public PipelineUpdate engine(String name) {
    engine = name;
    return this;
  }

  /** Hears of each table as it waits, starts and ends, from one thread at a time. */
  public PipelineUpdate onProgress(Consumer<TableResult> listener) {
    this.listener = listener;
    return this;
  }

  /**
   * Lets the running tables finish their batch, and starts no more. Any thread may call it; it does
   * not wait.
   */
  public void stop() {
    stop.countDown();
  }

  /**
   * Validates the pipeline, runs it, and writes its event log and report.
   *
   * @throws PipelineException if a table has failed; those that do not depend on it have been
   *     updated
   * @throws InvalidOperationException if another run of the pipeline is under way
   * @throws DeltaException as {@link Pipeline#validate} does, before anything is written
   */
  public PipelineResult execute() {
    Set<Definition> full = resetsAll ? Set.copyOf(pipeline.model.datasets()) : find(reset);
    Set<Definition> due =
        new HashSet<>(
            chosen.isEmpty() && reset.isEmpty() ? pipeline.model.datasets() : find(chosen));
    due.addAll(full);
    Runner.Request request =
        new Runner.Request(
            due, full, continuous, pipeline.settings.get(Definition.INTERVAL), stop, listener);
    PipelineResult result =
        Runner.run(new World(pipeline.model, pipeline.places()), Engine.named(engine), request);
    if (result.tables().stream().anyMatch(table -> table.error() != null)) {
      throw new PipelineException(result);
    }
    return result;
  }

  private Set<Definition> find(Set<String> names) {
    List<String> tables =
        pipeline.model.datasets().stream()
            .filter(table -> table.kind != Definition.Kind.VIEW)
            .map(table -> table.name)
            .toList();
    return names.stream()
        .map(
            name -> {
              if (!tables.contains(Names.lower(name))) {
                throw Names.unknown("table", name, tables);
              }
              return requireNonNull(pipeline.model.find(name));
            })
        .collect(Collectors.toSet());
  }
}
