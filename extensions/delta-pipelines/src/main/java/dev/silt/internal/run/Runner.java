package dev.silt.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.compile.World;
import dev.silt.internal.engine.Engine;
import dev.silt.internal.model.Definition;
import dev.silt.internal.model.Places;
import dev.silt.internal.report.EventLog;
import dev.silt.internal.report.Report;
import dev.silt.internal.sql.Interval;
import dev.silt.internal.state.Journal;
import dev.silt.internal.table.Upkeep;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileOutput;
import dev.silt.log.DeltaLog;
import dev.silt.pipeline.PipelineResult;
import dev.silt.pipeline.TableResult;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a pipeline's tables, each once those that it reads are done: once, or again and again. */
public final class Runner {
  private static final Duration STREAM_INTERVAL = Duration.ofSeconds(5);
  private static final Duration VIEW_INTERVAL = Duration.ofMinutes(1);

  /**
   * What to run.
   *
   * @param full the tables among {@code tables} to make anew
   * @param interval the pipeline's own trigger interval, if it has one
   */
  public record Request(
      Set<Definition> tables,
      Set<Definition> full,
      boolean continuous,
      @Nullable String interval,
      CountDownLatch stop,
      Consumer<TableResult> listener) {
    boolean resets(Definition table) {
      return full.contains(table) && table.allowsReset();
    }

    boolean isStopped() {
      return stop.getCount() == 0;
    }
  }

  private final Request request;
  private final Engine engine;
  private final EventLog events;
  private final Places places;
  private final Map<String, Node> nodes = new LinkedHashMap<>();

  /** A dataset during the run. Only its own task changes it, under the runner's lock. */
  private static final class Node {
    final Definition dataset;
    final Tally total = new Tally();
    TableResult result;
    boolean started;
    long dueNanos = System.nanoTime();

    Node(Definition dataset, TableResult result) {
      this.dataset = dataset;
      this.result = result;
    }

    boolean isStuck() {
      return result.state() == TableResult.State.FAILED
          || result.state() == TableResult.State.BLOCKED;
    }
  }

  private Runner(Request request, Engine engine, EventLog events, Places places) {
    this.request = request;
    this.engine = engine;
    this.events = events;
    this.places = places;
  }

  @SuppressWarnings("try") // The lock is only held.
  public static PipelineResult run(World world, Supplier<Engine> engines, Request request) {
    List<TableResult> waiting =
        Validation.of(world, request.tables::contains, request::resets).waiting();
    world.model.datasets().forEach(table -> interval(table, request.interval));
    Engine engine = engines.get();
    world.places.createDatabase();
    try (RunLock lock = new RunLock(world.places)) {
      Runner runner =
          new Runner(
              request,
              engine,
              new EventLog(world.places, Target.properties(world, Map.of()), () -> drafts(world)),
              world.places);
      for (TableResult table : waiting) {
        runner.nodes.put(
            table.name(), new Node(requireNonNull(world.model.find(table.name())), table));
        request.listener.accept(table);
      }
      return runner.run(world);
    }
  }

  /** Damaged progress is passed over, as a full refresh must be able to mend it. */
  private static List<Map<String, Object>> drafts(World world) {
    List<Map<String, Object>> drafts = new ArrayList<>();
    for (Definition table : world.model.datasets()) {
      if (table.kind != Definition.Kind.VIEW) {
        DeltaLog log = world.log(world.places.of(table));
        Upkeep.quietly(
            log.location(),
            () ->
                log.findSnapshot()
                    .map(new Journal(log)::read)
                    .filter(progress -> progress.batch() > 0)
                    .ifPresent(progress -> drafts.add(progress.event())));
      }
    }
    return drafts;
  }

  static Duration interval(Definition table, @Nullable String otherwise) {
    String text = table.properties.getOrDefault(Definition.INTERVAL, otherwise);
    if (text == null) {
      return table.kind == Definition.Kind.STREAMING_TABLE ? STREAM_INTERVAL : VIEW_INTERVAL;
    }
    Interval interval = Interval.parse(text);
    if (interval.months() != 0
        || interval.micros() <= 0
        || interval.micros() > 365 * Values.MICROS_PER_DAY) {
      throw new InvalidOperationException(
          "%s cannot be '%s'. Give a time such as '10 seconds', of up to 365 days."
              .formatted(Definition.INTERVAL, text));
    }
    return Duration.of(interval.micros(), ChronoUnit.MICROS);
  }

  private PipelineResult run(World first) {
    ExecutorService threads =
        Executors.newFixedThreadPool(
            first.config().workers().parallelism(), task -> new Thread(task, "silt-pipeline"));
    try {
      World world = first;
      for (boolean changed = cycle(world, threads);
          request.continuous && await(changed);
          changed = cycle(world, threads)) {
        world = world.later();
      }
      PipelineResult result = report();
      events.finish(result, request.isStopped());
      return result;
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    } finally {
      threads.shutdownNow();
      // No table may still be writing once the lock is released.
      Workers.despiteInterrupt(
          () -> {
            while (!threads.isTerminated()) {
              LockSupport.parkNanos(1_000_000);
            }
          });
    }
  }

  /** Waits until a table is due. Returns false if the run is over. */
  private boolean await(boolean changed) throws InterruptedException {
    if (changed) {
      Upkeep.quietly(places.home(), this::report);
    }
    OptionalLong wait =
        nodes.values().stream()
            .filter(node -> runs(node) && !node.isStuck())
            .mapToLong(node -> node.dueNanos - System.nanoTime())
            .min();
    return wait.isPresent() && !request.stop.await(wait.getAsLong(), TimeUnit.NANOSECONDS);
  }

  private boolean runs(Node node) {
    return node.dataset.kind != Definition.Kind.VIEW && request.tables.contains(node.dataset);
  }

  /** Updates the tables that are due, and returns whether any changed or failed. */
  private boolean cycle(World world, ExecutorService threads) throws InterruptedException {
    long now = System.nanoTime();
    Map<String, CompletableFuture<Boolean>> tasks = new HashMap<>();
    nodes.forEach(
        (name, node) ->
            tasks.put(
                name,
                CompletableFuture.allOf(
                        node.result.reads().stream()
                            .map(tasks::get)
                            .toArray(CompletableFuture<?>[]::new))
                    .thenApplyAsync(ready -> visit(node, world, now), threads)));
    boolean changed = false;
    for (CompletableFuture<Boolean> task : tasks.values()) {
      try {
        changed |= task.get();
      } catch (ExecutionException e) {
        throw Workers.rethrow(e.getCause());
      }
    }
    return changed;
  }

  private boolean visit(Node node, World world, long now) {
    if (node.isStuck()) {
      return false;
    }
    if (node.result.reads().stream().map(nodes::get).anyMatch(Node::isStuck)) {
      events.flow(
          UUID.randomUUID(), tell(node, TableResult.State.BLOCKED, Duration.ZERO, null), Map.of());
      return true;
    }
    if (runs(node) && !node.started && request.isStopped()) {
      tell(node, TableResult.State.NOT_RUN, Duration.ZERO, null);
    }
    return runs(node)
        && !request.isStopped()
        && node.dueNanos - now <= 0
        && update(node, world, now);
  }

  private boolean update(Node node, World world, long now) {
    TableResult.State earlier = node.result.state();
    boolean first = !node.started;
    node.started = true;
    node.dueNanos = now + interval(node.dataset, request.interval).toNanos();
    tell(node, TableResult.State.RUNNING, Duration.ZERO, null);
    TableUpdate update =
        new TableUpdate(
            node.dataset,
            node.result,
            world,
            engine,
            first && request.resets(node.dataset),
            events);
    DeltaException error = null;
    try {
      update.run(request::isStopped);
    } catch (RuntimeException e) {
      Workers.checkInterrupt();
      error =
          (e instanceof DeltaException own
                  ? own
                  : new InvalidOperationException(
                      "The update failed: %s. Correct the cause, and run the pipeline again."
                          .formatted(e),
                      e))
              .about(node.dataset.origin.toString());
    }
    TableResult.State state = error != null ? TableResult.State.FAILED : update.state;
    Duration time = update.time();
    boolean changed = state != TableResult.State.UNCHANGED;
    if (changed || first || !node.total.files.plus(update.tally.files).equals(node.total.files)) {
      events.flow(
          update.id, update.tally.result(node.result, state, time, error), update.tally.metrics);
    }
    node.total.add(update.tally);
    tell(node, changed || first ? state : earlier, time, error);
    return changed;
  }

  private synchronized TableResult tell(
      Node node, TableResult.State state, Duration more, @Nullable DeltaException error) {
    node.result = node.total.result(node.result, state, node.result.time().plus(more), error);
    request.listener.accept(node.result);
    return node.result;
  }

  private PipelineResult report() {
    String path = "%s/reports/%s.html".formatted(places.home(), events.run());
    PipelineResult result =
        new PipelineResult(nodes.values().stream().map(node -> node.result).toList(), path);
    return Failures.io(
        "write",
        path,
        () -> {
          try (FileOutput file = places.warehouse.config().storage(path).replace(path)) {
            byte[] page =
                Report.of(places.pipeline, events.run(), events.started(), result).getBytes(UTF_8);
            file.write(page, 0, page.length);
            file.commit();
          }
          return result;
        });
  }
}
