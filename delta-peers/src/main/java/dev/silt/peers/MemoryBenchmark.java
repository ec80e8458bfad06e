package dev.silt.peers;

import static java.util.stream.Collectors.joining;

import dev.silt.DeltaTable;
import dev.silt.internal.util.Names;
import dev.silt.peers.Payloads.Item;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Runs jobs on more data than their heap, each in a new JVM with default settings, and checks every
 * value that they leave.
 *
 * <p>The options {@code jobs}, {@code rows} and {@code processors} are lists, as in {@code
 * jobs=scan,upsert rows=100b,1mb,10mb,20mb processors=2,32}.
 */
final class MemoryBenchmark {
  private static final long DATA_BYTES = 300_000_000;
  private static final int APPENDS = 4;

  private record Case(MemoryJob job, String rows, Payloads data, int heap) {
    String name() {
      return Names.lower(job.name());
    }
  }

  private final Path folder;
  private final Map<Payloads, Path> tables = new HashMap<>();
  private final List<String> failures = new ArrayList<>();

  private MemoryBenchmark(Path folder) {
    this.folder = folder;
  }

  /** Works in a new folder, prints a table, and fails at the end if any job did. */
  static void run(Map<String, String> options, Path folder) {
    List<Case> all = cases(Double.parseDouble(options.getOrDefault("scale", "1")));
    List<String> jobs = Choices.of(options, "jobs", all.stream().map(Case::name).toList());
    List<String> rows = Choices.of(options, "rows", all.stream().map(Case::rows).toList());
    List<Integer> processors = Choices.processors(options);
    List<Case> chosen =
        all.stream().filter(one -> jobs.contains(one.name()) && rows.contains(one.rows)).toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException("None of " + jobs + " runs on rows of " + rows + ".");
    }
    System.out.println(
        "\n| job | rows | heap |"
            + processors.stream()
                .map(count -> " " + count + " processors | seconds | peak MiB |")
                .collect(joining())
            + "\n"
            + "|---".repeat(3 + 3 * processors.size())
            + "|");
    MemoryBenchmark benchmark = new MemoryBenchmark(folder);
    try {
      chosen.forEach(one -> benchmark.report(one, processors));
    } finally {
      Datasets.delete(folder);
    }
    if (!benchmark.failures.isEmpty()) {
      throw new IllegalStateException(String.join("\n", benchmark.failures));
    }
  }

  private static List<Case> cases(double scale) {
    List<Case> cases = new ArrayList<>();
    for (Map.Entry<String, Integer> rows :
        List.of(
            Map.entry("100b", 100), Map.entry("1mb", 1_000_000), Map.entry("10mb", 10_000_000))) {
      Payloads data =
          new Payloads(
              rows.getValue(), Math.max(APPENDS, Math.round(scale * DATA_BYTES / rows.getValue())));
      EnumSet.range(MemoryJob.APPEND, MemoryJob.COPIES)
          .forEach(job -> cases.add(new Case(job, rows.getKey(), data, 256)));
    }
    long tables = (long) Math.ceil(scale * 1000);
    cases.add(
        new Case(
            MemoryJob.APPEND, "20mb", new Payloads(20_000_000, (long) Math.ceil(scale * 30)), 256));
    cases.add(new Case(MemoryJob.SKEW, "100b", new Payloads(100, Math.round(scale * 3e6)), 128));
    cases.add(
        new Case(
            MemoryJob.TABLES, "100b", new Payloads(100, tables * 2 * MemoryJob.TURN_ROWS), 256));
    return cases;
  }

  private void report(Case one, List<Integer> processors) {
    long expected = one.job.expected(one.data);
    System.out.printf(
        Locale.ROOT,
        "| %s | %,d of %s | %d MiB | %s |%n",
        one.name(),
        one.data.count(),
        one.rows,
        one.heap,
        processors.stream().map(count -> attempt(one, count, expected)).collect(joining(" | ")));
  }

  private String attempt(Case one, int processors, long expected) {
    Path work = folder.resolve("work");
    if (one.job.needsTable()) {
      Datasets.link(tables.computeIfAbsent(one.data, this::write), MemoryJob.table(work));
    }
    try {
      String[] result =
          SiltJobs.inSmallJvm(
              one.heap,
              processors,
              MemoryJob.class,
              one.job.name(),
              work.toString(),
              Integer.toString(one.data.bytes()),
              Long.toString(one.data.count()));
      SiltJobs.expect(
          "the checksum", expected, one.job.found(work, one.data, Long.parseLong(result[2])));
      return String.format(
          Locale.ROOT,
          "pass | %.1f | %d",
          Double.parseDouble(result[0]),
          Long.parseLong(result[1]) >> 20);
    } catch (RuntimeException e) {
      failures.add(
          "%s on rows of %s with %s processors: %s"
              .formatted(one.name(), one.rows, processors, e.getMessage()));
      return "FAIL | |";
    } finally {
      Datasets.delete(work);
    }
  }

  /** This JVM's heap is the larger one, so the row groups are not cut to suit their reader. */
  private Path write(Payloads data) {
    Path path = folder.resolve("rows-" + data.bytes());
    DeltaTable table = DeltaTable.create(path).schema(Item.class).execute();
    for (int i = 0; i < APPENDS; i++) {
      long from = data.count() * i / APPENDS;
      table.append(Payloads.rows(data.items(from, data.count() * (i + 1) / APPENDS, 0))).execute();
    }
    return path;
  }
}
