package dev.silt.peers;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Times Silt and Delta Spark in turn on the same files, and checks that their results agree.
 *
 * <p>Arguments: workload names, and {@code scale=1}, {@code runs=3}, {@code codec=snappy}.
 */
public final class Benchmark {
  private final Path data;
  private final Peer spark;
  private final int runs;
  private final String codec;
  private int copies;

  /** The sorted times of the runs after the warm-up, and the last run's answer and table size. */
  private record Timing(double[] seconds, List<?> answer, long bytes) {
    double median() {
      return seconds[seconds.length / 2];
    }

    @Override
    public String toString() {
      return String.format(
          Locale.ROOT, "%.3f (%.3f to %.3f)", median(), seconds[0], seconds[seconds.length - 1]);
    }
  }

  private Benchmark(Path data, Peer spark, int runs, String codec) {
    this.data = data;
    this.spark = spark;
    this.runs = runs;
    this.codec = codec;
  }

  public static void main(String[] arguments) throws IOException {
    Map<String, String> options = new HashMap<>();
    Stream.of(arguments)
        .filter(word -> word.contains("="))
        .forEach(
            word ->
                options.put(
                    word.substring(0, word.indexOf('=')), word.substring(word.indexOf('=') + 1)));
    List<String> chosen = Stream.of(arguments).filter(word -> !word.contains("=")).toList();
    String scale = options.getOrDefault("scale", "1");
    Path data = Path.of("target", "lineitem-" + scale).toAbsolutePath();
    try (Peer spark = new Peer("spark", "-Xmx6g")) {
      Lineitem.prepare(data, Double.parseDouble(scale), spark);
      new Benchmark(
              data,
              spark,
              Integer.parseInt(options.getOrDefault("runs", "3")),
              options.getOrDefault("codec", "snappy"))
          .run(chosen);
    }
  }

  private void run(List<String> chosen) throws IOException {
    Map<String, Workload> workloads = new LinkedHashMap<>();
    Workloads.all(data, codec).forEach(workload -> workloads.put(workload.name(), workload));
    List<String> results = new ArrayList<>();
    System.out.println(
        "| workload | Silt, s | Delta Spark, s | ratio | target | size against Spark's |\n|---|---|---|---|---|---|");
    for (String name : chosen.isEmpty() ? workloads.keySet() : chosen) {
      Workload workload =
          Optional.ofNullable(workloads.get(name))
              .orElseThrow(() -> Names.unknown("workload", name, workloads.keySet()));
      Timing ours = time(workload, codec, workload.silt(), "");
      Timing theirs =
          time(
              workload,
              "snappy",
              table ->
                  spark.ask(
                      workload.answer().isEmpty() ? "sql" : "scan",
                      workload.spark().replace("@", Peer.table(table))),
              workload.answer());
      if (!ours.answer.equals(theirs.answer)) {
        throw new IllegalStateException(
            "%s: Silt gives %s, Spark gives %s".formatted(name, ours.answer, theirs.answer));
      }
      System.out.printf(
          Locale.ROOT,
          "| %s | %s | %s | %.1fx | %.0fx | %s |%n",
          name,
          ours,
          theirs,
          theirs.median() / ours.median(),
          workload.target(),
          workload.answer().isEmpty()
              ? String.format(Locale.ROOT, "%+.1f %%", 100.0 * ours.bytes / theirs.bytes - 100)
              : "");
      results.add(
          String.format(
              Locale.ROOT,
              "%s\t%.4f\t%.4f\t%.1f",
              name,
              ours.median(),
              theirs.median(),
              workload.target()));
    }
    Files.write(Path.of("target", "benchmark.tsv"), results);
  }

  /** {@code answerSql} gives the answer to a query for an engine whose timed run does not. */
  private Timing time(
      Workload workload, String tableCodec, Function<Path, List<?>> engine, String answerSql)
      throws IOException {
    boolean writes = workload.answer().isEmpty();
    // Queries are short, and need more runs before the JIT compiler is done with them.
    int warmUps = writes ? 1 : 10;
    double[] seconds = new double[warmUps + runs];
    List<?> answer = List.of();
    Path table = data.resolve(workload.start());
    for (int run = 0; run < seconds.length; run++) {
      table = writes ? fresh(workload, tableCodec) : table;
      long start = System.nanoTime();
      answer = engine.apply(table);
      seconds[run] = (System.nanoTime() - start) / 1e9;
    }
    String check =
        writes ? "SELECT count(*), sum(CAST(xxhash64(*) AS DECIMAL(38,0))) FROM @" : answerSql;
    return new Timing(
        Arrays.stream(seconds).skip(warmUps).sorted().toArray(),
        check.isEmpty()
            ? answer
            : (List<?>) spark.sql(check.replace("@", Peer.table(table))).get(0),
        Workloads.open(table).detail().sizeInBytes());
  }

  /**
   * Returns a copy of the starting table under a name that Spark has not cached, and drops earlier
   * ones.
   */
  private Path fresh(Workload workload, String tableCodec) throws IOException {
    Path scratch = Files.createDirectories(data.resolve("scratch"));
    for (Path file : walk(scratch).stream().sorted(Comparator.reverseOrder()).toList()) {
      Files.delete(file);
    }
    Path table = scratch.resolve("t" + copies++);
    if (!workload.start().isEmpty()) {
      Path start = data.resolve(workload.start());
      for (Path file : walk(start).stream().filter(Files::isRegularFile).toList()) {
        Path link = table.resolve(start.relativize(file));
        Files.createDirectories(requireNonNull(link.getParent()));
        Files.createLink(link, file);
      }
      Workloads.open(table)
          .alter()
          .setProperty(TableProperty.CODEC.key(), tableCodec)
          .setProperty(TableProperty.DELETION_VECTORS.key(), Boolean.toString(workload.vectors()))
          .execute();
    }
    return table;
  }

  private static List<Path> walk(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.toList();
    }
  }
}
