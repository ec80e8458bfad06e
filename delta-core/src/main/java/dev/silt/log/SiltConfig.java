package dev.silt.log;

import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.util.Workers;
import dev.silt.storage.Storage;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.function.Function;

/**
 * Settings shared by the tables opened with them, and the one worker pool that they use. Immutable:
 * each {@code with} method returns a copy. Nothing needs closing.
 */
@SuppressWarnings("InvalidBlockTag") // Error Prone does not know Javadoc's @hidden.
public final class SiltConfig {
  private static final SiltConfig DEFAULTS =
      new SiltConfig(
          new Workers(Runtime.getRuntime().availableProcessors()),
          Runtime.getRuntime().maxMemory() / 4,
          Path.of(System.getProperty("java.io.tmpdir")),
          Clock.systemUTC(),
          Map.of(),
          Storage::of);

  private final Workers workers;
  private final long memoryBudget;
  private final Path spillDirectory;
  private final Clock clock;
  private final Map<String, String> tableDefaults;
  private final Function<String, Storage> storage;

  private SiltConfig(
      Workers workers,
      long memoryBudget,
      Path spillDirectory,
      Clock clock,
      Map<String, String> tableDefaults,
      Function<String, Storage> storage) {
    this.workers = workers;
    this.memoryBudget = memoryBudget;
    this.spillDirectory = spillDirectory;
    this.clock = clock;
    this.tableDefaults = tableDefaults;
    this.storage = storage;
  }

  /** The settings that all tables share unless they are given others. */
  public static SiltConfig defaults() {
    return DEFAULTS;
  }

  /** How many threads one operation uses, the caller's included. Default: one a processor. */
  public SiltConfig withParallelism(int threads) {
    return new SiltConfig(
        new Workers((int) positive("parallelism", threads)),
        memoryBudget,
        spillDirectory,
        clock,
        tableDefaults,
        storage);
  }

  /** How many bytes of rows one write or sort buffers. Default: a quarter of the heap. */
  public SiltConfig withMemoryBudget(long bytes) {
    return new SiltConfig(
        workers, positive("memory budget", bytes), spillDirectory, clock, tableDefaults, storage);
  }

  /** Where rows go that exceed the memory budget. Default: {@code java.io.tmpdir}. */
  public SiltConfig withSpillDirectory(Path directory) {
    return new SiltConfig(workers, memoryBudget, directory, clock, tableDefaults, storage);
  }

  /** The clock for commit times and retention periods. Default: the system's. */
  public SiltConfig withClock(Clock clock) {
    return new SiltConfig(workers, memoryBudget, spillDirectory, clock, tableDefaults, storage);
  }

  /** Properties that new tables get unless they set their own. Default: none. */
  public SiltConfig withTableDefaults(Map<String, String> properties) {
    return new SiltConfig(
        workers, memoryBudget, spillDirectory, clock, Map.copyOf(properties), storage);
  }

  /** One storage for all locations. Default: chosen by each location's scheme. */
  public SiltConfig withStorage(Storage storage) {
    return withStorage("", storage);
  }

  /** The storage for the locations that start with a prefix, such as {@code s3://bucket/}. */
  public SiltConfig withStorage(String prefix, Storage storage) {
    return new SiltConfig(
        workers,
        memoryBudget,
        spillDirectory,
        clock,
        tableDefaults,
        location -> (location + "/").startsWith(prefix) ? storage : storage(location));
  }

  /**
   * The pool, for Silt's own modules.
   *
   * @hidden
   */
  public Workers workers() {
    return workers;
  }

  public long memoryBudget() {
    return memoryBudget;
  }

  public Path spillDirectory() {
    return spillDirectory;
  }

  public Clock clock() {
    return clock;
  }

  public Map<String, String> tableDefaults() {
    return tableDefaults;
  }

  /**
   * The storage of a location.
   *
   * @throws UnsupportedFeatureException if none is known for its scheme
   */
  public Storage storage(String location) {
    return storage.apply(location);
  }

  private static long positive(String what, long value) {
    if (value < 1) {
      throw new InvalidOperationException(
          "The %s must be at least 1, not %s.".formatted(what, value));
    }
    return value;
  }
}
