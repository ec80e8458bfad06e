package dev.silt.peers;

import static dev.silt.peers.SiltJobs.open;

import dev.silt.log.DeltaLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Runs large jobs with default settings in small heaps, each in a new JVM, and shows how their time
 * grows.
 */
public final class MemoryBenchmark {
  private static final int PARTITIONS = 10_000;

  private MemoryBenchmark() {}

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
      case "copy" -> SiltJobs.create(table).rows(open(source).scan()).execute();
      case "merge" ->
          SiltJobs.merge(
              table,
              open(source).scan().withColumn("suppkey", "suppkey + 1"),
              "t.orderkey = s.orderkey AND t.linenumber = s.linenumber");
      case "zorder" -> open(table).optimize().zOrderBy("partkey", "shipdate").execute();
      case "partitions" ->
          SiltJobs.create(table)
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

  static void run(Datasets small, Peer spark) {
    System.out.println(
        "\n| job | heap | seconds | ten times the rows | growth | limit |\n"
            + "|---".repeat(6)
            + "|");
    for (String job : List.of("scan", "copy", "merge", "zorder")) {
      double before = onLineitem(job, 1024, small, spark);
      double after = onLineitem(job, 1024, small.times(10), spark);
      System.out.printf(
          Locale.ROOT,
          "| %s | 1 GiB | %.1f | %.1f | %.1f | 13 |%n",
          job,
          before,
          after,
          after / before);
    }
    System.out.printf(
        Locale.ROOT,
        "| partitions | 512 MiB | %.1f | | | |%n",
        onLineitem("partitions", 512, small, spark));
    Path log = small.copy("million");
    String[] result = start("log", 512, log, log);
    expect(
        "log",
        List.of(1L, (long) Datasets.LOG_FILES),
        List.of(Long.parseLong(result[1]), (long) open(log).log().snapshot().files().size()));
    System.out.printf(
        Locale.ROOT, "| log | 512 MiB | %.1f | | | |%n", Double.parseDouble(result[0]));
    small.clear();
  }

  /** Returns the job's seconds, after checking its result against Spark's sums of the source. */
  private static double onLineitem(String job, int heap, Datasets data, Peer spark) {
    Path source = data.get("lineitem");
    Path table = data.copy(job.equals("merge") || job.equals("zorder") ? "lineitem" : "");
    String[] result = start(job, heap, table, source);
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

  private static String[] start(String job, int heap, Path table, Path source) {
    return SiltJobs.inNewJvm(
            List.of("-Xmx" + heap + "m"),
            MemoryBenchmark.class,
            job,
            table.toString(),
            source.toString())
        .split(" ", -1);
  }

  private static void expect(String job, Object expected, Object found) {
    if (!expected.equals(found)) {
      throw new IllegalStateException(job + " gave " + found + " where " + expected + " is right");
    }
  }
}
