package dev.silt.peers;

import static dev.silt.peers.SiltJobs.expect;
import static java.util.Objects.requireNonNull;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Prefetch;
import dev.silt.internal.read.Source;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.util.Workers;
import dev.silt.log.SiltConfig;
import dev.silt.types.Primitive;
import dev.silt.vector.LongVector;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Shows on few cores how jobs would use many: by two threads beside one, by the {@link
 * SerialShare}, and by work that sleeps. The option {@code jobs} lists those to run.
 */
final class ScalingBenchmark {
  /** Lineitem's scale factor at {@code scale=1}: 2.4 million rows. */
  private static final double LINEITEM = 0.4;

  private static final int MANY_THREADS = 32;
  private static final int WARM_UP_SECONDS = 4;
  private static final int SLEEP_MILLIS = 5;
  private static final int BATCH_ROWS = 1000;
  private static final String[] COLUMNS =
      Ddl.columns(Lineitem.SCHEMA).names().toArray(String[]::new);

  private final Datasets data;
  private final double scale;
  private final int runs;

  private ScalingBenchmark(Datasets data, double scale, int runs) {
    this.data = data;
    this.scale = scale;
    this.runs = runs;
  }

  static void run(Map<String, String> options, Datasets data, int runs) {
    double scale = Double.parseDouble(options.getOrDefault("scale", "1"));
    new ScalingBenchmark(data.times(LINEITEM), scale, runs).run(options);
  }

  private void run(Map<String, String> options) {
    Map<String, ScalingJobs.Job> jobs = new ScalingJobs(data).all();
    List<String> chosen =
        Choices.of(
            options,
            "jobs",
            Stream.concat(jobs.keySet().stream(), Stream.of("sleeping", "maps")).toList());
    System.out.println(
        "\n| job | compares | first | second | ratio | target | serial share |\n"
            + "|---".repeat(7)
            + "|");
    try {
      for (String name : chosen) {
        switch (name) {
          case "sleeping" -> sleeping();
          case "maps" -> maps();
          default -> threads(name, requireNonNull(jobs.get(name)));
        }
      }
    } finally {
      data.clear();
    }
  }

  private void threads(String name, ScalingJobs.Job job) {
    long sums = job.sums().getAsLong();
    SiltConfig settings = job.settings().apply(SiltConfig.defaults());
    SiltConfig one = settings.withParallelism(1);
    SiltConfig two = settings.withParallelism(2);
    for (double warm = 0; warm < scale * WARM_UP_SECONDS; ) {
      warm += measure(job, two, sums, ScalingBenchmark::seconds);
    }
    List<double[]> timings =
        inTurn(
            runs,
            () -> measure(job, one, sums, ScalingBenchmark::seconds),
            () -> measure(job, two, sums, ScalingBenchmark::seconds));
    double share = measure(job, settings.withParallelism(MANY_THREADS), sums, SerialShare::of);
    report(
        name,
        "1 thread, 2 threads",
        timings,
        "1.8",
        String.format(Locale.ROOT, "%.1f %%", 100 * share));
  }

  private static double measure(
      ScalingJobs.Job job, SiltConfig config, long sums, ToDoubleFunction<Runnable> meter) {
    Path table = job.start().get();
    System.gc();
    double result = meter.applyAsDouble(() -> job.work().accept(table.toString(), config));
    expect("the sum of the table", sums, Sums.of(DeltaTable.open(table).scan().select(COLUMNS)));
    Datasets.delete(table);
    return result;
  }

  /** Splits that sleep before each batch, for 8 seconds in all. Their order is checked. */
  private void sleeping() {
    int batches = (int) Math.ceil(scale * 8000 / SLEEP_MILLIS / MANY_THREADS);
    long rows = (long) batches * BATCH_ROWS;
    Source source =
        new Source(
            Ddl.columns("id BIGINT"),
            LongStream.range(0, MANY_THREADS)
                .mapToObj(i -> new Source.Split(8 * rows, false, () -> sleeper(i * rows, rows)))
                .toList());
    ToDoubleFunction<SiltConfig> read =
        config -> {
          AtomicLong next = new AtomicLong();
          double seconds =
              seconds(
                  () ->
                      Prefetch.inOrder(source, config.workers())
                          .drain(
                              batch ->
                                  expect(
                                      "a batch's first id",
                                      next.getAndAdd(batch.size()),
                                      batch.get(0).getLong(0))));
          expect("the number of rows", MANY_THREADS * rows, next.get());
          return seconds;
        };
    report(
        "sleeping",
        "1 thread, 32 threads",
        inTurn(
            1,
            () -> read.applyAsDouble(SiltConfig.defaults().withParallelism(1)),
            () -> read.applyAsDouble(SiltConfig.defaults().withParallelism(MANY_THREADS))),
        "12",
        "");
  }

  private static Cursor sleeper(long first, long rows) {
    AtomicLong next = new AtomicLong(first);
    return () -> {
      long from = next.getAndAdd(BATCH_ROWS);
      if (from >= first + rows) {
        return null;
      }
      try {
        Thread.sleep(SLEEP_MILLIS);
      } catch (InterruptedException e) {
        throw Workers.interrupted();
      }
      long[] ids = LongStream.range(from, from + BATCH_ROWS).toArray();
      return new Columns(
          BATCH_ROWS, column -> new LongVector(Primitive.LONG, BATCH_ROWS, ids, null));
    };
  }

  /** Whole appends of the same 4 million cells. */
  private void maps() {
    DoubleSupplier wide = appendMaps(2000);
    DoubleSupplier narrow = appendMaps(20);
    inTurn(4, wide, narrow);
    report(
        "maps", "2,000 columns, 20 columns", inTurn(2 * runs + 1, wide, narrow), "at most 2", "");
  }

  private DoubleSupplier appendMaps(int columns) {
    List<String> names = IntStream.range(0, columns).mapToObj(i -> "column_" + i).toList();
    SplittableRandom random = new SplittableRandom(1);
    List<Map<String, Long>> maps = new ArrayList<>();
    for (long row = 0; row < (long) Math.ceil(scale * 2000) * 2000 / columns; row++) {
      Map<String, Long> map = new HashMap<>();
      names.forEach(name -> map.put(name, random.nextLong(1_000_000)));
      maps.add(map);
    }
    long sum = maps.stream().flatMap(map -> map.values().stream()).mapToLong(cell -> cell).sum();
    return () -> {
      DeltaTable table =
          SiltJobs.create(data.copy(""))
              .schema(String.join(" BIGINT, ", names) + " BIGINT")
              .execute();
      double seconds = seconds(() -> table.append(Rows.ofMaps(maps)).execute());
      expect("the sum of the cells", sum, Sums.of(table.scan()));
      return seconds;
    };
  }

  private static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** Taking turns, so that a machine which drifts favours neither. */
  private static List<double[]> inTurn(int runs, DoubleSupplier first, DoubleSupplier second) {
    List<double[]> seconds = List.of(new double[runs], new double[runs]);
    for (int run = 0; run < runs; run++) {
      seconds.get(0)[run] = first.getAsDouble();
      seconds.get(1)[run] = second.getAsDouble();
    }
    seconds.forEach(Arrays::sort);
    return seconds;
  }

  private static void report(
      String name, String compares, List<double[]> seconds, String target, String share) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %s | %s | %.2f | %s | %s |%n",
        name,
        compares,
        Timing.format(seconds.get(0)),
        Timing.format(seconds.get(1)),
        Timing.median(seconds.get(0)) / Timing.median(seconds.get(1)),
        target,
        share);
  }
}
