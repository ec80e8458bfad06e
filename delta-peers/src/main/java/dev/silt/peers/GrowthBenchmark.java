package dev.silt.peers;

import static dev.silt.DeltaTable.open;
import static dev.silt.peers.SiltJobs.expect;

import dev.silt.DeltaTable;
import dev.silt.log.DeltaLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Runs large jobs with default settings in small heaps, each in a new JVM, and shows how their time
 * grows. The options {@code jobs} and {@code processors} are lists.
 */
public final class GrowthBenchmark {
  private static final int PARTITIONS = 10_000;

  private GrowthBenchmark() {}

  /**
   * Does the named job on a table, and prints its seconds and its answer. The third argument is a
   * source.
   */
  public static void main(String[] arguments) {
    Path table = Path.of(arguments[1]);
    Path source = Path.of(arguments[2]);
    long start = System.nanoTime();
    long answer = 0;
    switch (arguments[0]) {
      case "scan" -> answer = Sums.of(open(source).scan());
      case "copy" -> DeltaTable.create(table).rows(open(source).scan()).execute();
      case "merge" ->
          open(table)
              .upsert(
                  open(source).scan().withColumn("suppkey", "suppkey + 1"),
                  "orderkey",
                  "linenumber")
              .execute();
      case "zorder" -> open(table).optimize().zOrderBy("partkey", "shipdate").execute();
      case "partitions" ->
          DeltaTable.create(table)
              .partitionBy("part")
              .rows(open(source).scan().withColumn("part", "partkey % " + PARTITIONS))
              .execute();
      default -> {
        DeltaLog log = open(table).log();
        answer = log.snapshot().files("id = " + SiltJobs.PLANNED_ID).size();
        log.checkpoint();
      }
    }
    System.out.print((System.nanoTime() - start) / 1e9 + " " + answer);
  }

  static void run(Map<String, String> options, Datasets small, Peer spark) {
    List<String> jobs =
        Choices.of(
            options, "jobs", List.of("scan", "copy", "merge", "zorder", "partitions", "log"));
    System.out.println(
        "\n| job | heap | processors | seconds | ten times the rows | growth | limit |\n"
            + "|---".repeat(7)
            + "|");
    for (String job : jobs) {
      for (int processors : Choices.processors(options)) {
        if (job.equals("log") || job.equals("partitions")) {
          double seconds =
              job.equals("log")
                  ? onLog(processors, small)
                  : onLineitem(job, 512, processors, small, spark);
          System.out.printf(
              Locale.ROOT, "| %s | 512 MiB | %d | %.1f | | | |%n", job, processors, seconds);
        } else {
          double before = onLineitem(job, 1024, processors, small, spark);
          double after = onLineitem(job, 1024, processors, small.times(10), spark);
          System.out.printf(
              Locale.ROOT,
              "| %s | 1 GiB | %d | %.1f | %.1f | %.1f | 13 |%n",
              job,
              processors,
              before,
              after,
              after / before);
        }
      }
    }
  }

  private static double onLog(int processors, Datasets data) {
    Path log = data.copy("million");
    String[] result = start("log", 512, processors, log, log);
    expect(
        "log",
        List.of(1L, (long) Datasets.LOG_FILES),
        List.of(Long.parseLong(result[1]), (long) open(log).log().snapshot().files().size()));
    data.clear();
    return Double.parseDouble(result[0]);
  }

  /** Returns the job's seconds, after checking its result against Spark's sums of the source. */
  private static double onLineitem(
      String job, int heap, int processors, Datasets data, Peer spark) {
    Path source = data.get("lineitem");
    Path table = data.copy(job.equals("merge") || job.equals("zorder") ? "lineitem" : "");
    String[] result = start(job, heap, processors, table, source);
    long added = job.equals("merge") ? open(source).scan().count() : 0;
    expect(
        job,
        Sums.bySpark(spark, source, "") + added,
        job.equals("scan")
            ? Long.parseLong(result[1])
            : Sums.of(
                open(table).scan().select(open(source).schema().names().toArray(String[]::new))));
    if (job.equals("partitions")) {
      expect(job, PARTITIONS, open(table).log().snapshot().files().size());
    }
    data.clear();
    return Double.parseDouble(result[0]);
  }

  private static String[] start(String job, int heap, int processors, Path table, Path source) {
    return SiltJobs.inSmallJvm(
        heap, processors, GrowthBenchmark.class, job, table.toString(), source.toString());
  }
}
