package dev.silt.peers;

import dev.silt.DeltaTable;
import dev.silt.sql.CopyInto;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Loads {@link Events} into a table, in turn with DuckDB copying the same file to Parquet. Both
 * have two threads and write snappy. The option {@code jobs} lists the loads to run.
 */
final class LoadBenchmark {
  private static final List<String> JOBS =
      List.of("csv", "json", "csv.gz", "json.gz", "csv-infer", "json-infer");
  private static final double WARM_UP_SECONDS = 4;
  private static final String DUCK_COLUMNS = Events.SCHEMA.replaceAll("(\\w+) (\\w+)", "$1: '$2'");

  /** Each engine infers its own types, so the values are compared in those of the schema. */
  private static final String ANSWER =
      "SELECT count(*) || ' ' || sum(hash(%s)) FROM "
          .formatted(Events.SCHEMA.replaceAll("(\\w+) (\\w+)", "CAST($1 AS $2)"));

  private final Datasets data;
  private final Peer duck;
  private final int runs;

  private LoadBenchmark(Datasets data, Peer duck, int runs) {
    this.data = data;
    this.duck = duck;
    this.runs = runs;
  }

  static void run(Map<String, String> options, Datasets data, Peer duck, int runs) {
    duck.sql("SET preserve_insertion_order = false");
    System.out.println(
        "\n| events from | Silt | DuckDB | share | target |\n" + "|---".repeat(5) + "|");
    try {
      Choices.of(options, "jobs", JOBS).forEach(new LoadBenchmark(data, duck, runs)::compare);
    } finally {
      data.clear();
    }
  }

  private void compare(String job) {
    boolean infers = job.endsWith("-infer");
    Path files = data.get("events." + job.replace("-infer", ""));
    List<Consumer<Path>> engines =
        List.of(table -> load(files, table, infers), folder -> copy(files, folder, infers));
    Set<Object> answers = new HashSet<>();
    for (Consumer<Path> engine : engines) {
      for (double warm = 0; warm < WARM_UP_SECONDS; ) {
        warm += seconds(engine, answers);
      }
    }
    double[] ours = new double[runs];
    double[] theirs = new double[runs];
    for (int run = 0; run < runs; run++) {
      ours[run] = seconds(engines.get(0), answers);
      theirs[run] = seconds(engines.get(1), answers);
    }
    if (answers.size() > 1) {
      throw new IllegalStateException(job + ": the answers are " + answers);
    }
    Arrays.sort(ours);
    Arrays.sort(theirs);
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %s | %.2f | 0.8 |%n",
        job,
        Timing.format(ours),
        Timing.format(theirs),
        Timing.median(ours) / Timing.median(theirs));
  }

  private double seconds(Consumer<Path> engine, Set<Object> answers) {
    Path folder = data.copy("");
    long start = System.nanoTime();
    engine.accept(folder);
    double seconds = (System.nanoTime() - start) / 1e9;
    answers.add(Peer.first(duck.sql(ANSWER + "'" + folder + "/*.parquet'")));
    Datasets.delete(folder);
    return seconds;
  }

  private static void load(Path files, Path table, boolean infers) {
    if (!infers) {
      DeltaTable.create(table.toString(), SiltJobs.SNAPPY).schema(Events.SCHEMA).execute();
    }
    CopyInto.creating(table.toString(), files.toString(), SiltJobs.SNAPPY).execute();
  }

  private void copy(Path files, Path folder, boolean infers) {
    boolean csv = String.valueOf(files.getFileName()).contains("csv");
    String layout = csv ? "header = true, auto_detect = false" : "format = 'newline_delimited'";
    duck.sql(
        "COPY (FROM read_%s('%s/*'%s)) TO '%s' (FORMAT parquet, COMPRESSION snappy, PER_THREAD_OUTPUT)"
            .formatted(
                csv ? "csv" : "json",
                files,
                infers ? "" : ", columns = {%s}, %s".formatted(DUCK_COLUMNS, layout),
                folder));
  }
}
