package dev.silt.peers;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Times the engines in turn on the same files, and checks that their answers agree.
 *
 * <p>Arguments: workload names or {@code shapes}, and {@code scale=1}, {@code runs=3}, {@code
 * codec=snappy}.
 */
public final class Benchmark {
  private static final List<String> ENGINES = List.of("Silt", "Spark", "Kernel", "DuckDB");

  /** A query is repeated for this long first, so that the JIT compiler is done with it. */
  private static final Duration QUERY_WARM_UP = Duration.ofSeconds(4);

  private final Map<String, Peer> peers = new HashMap<>();
  private final Datasets data;
  private final int runs;
  private final String codec;

  /** The sorted times of the runs after the warm-up, and the last run's answer and table size. */
  private record Timing(double[] seconds, String answer, long bytes) {
    double median() {
      return seconds[seconds.length / 2];
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%.3f", median())
          + (seconds.length == 1
              ? ""
              : String.format(
                  Locale.ROOT,
                  " (%.0f %%)",
                  100 * (seconds[seconds.length - 1] - seconds[0]) / median()));
    }
  }

  private Benchmark(Map<String, String> options) {
    String scale = options.getOrDefault("scale", "1");
    data =
        new Datasets(
            Path.of("target", "benchmark-" + scale).toAbsolutePath(),
            Double.parseDouble(scale),
            () -> peer("spark"));
    runs = Integer.parseInt(options.getOrDefault("runs", "3"));
    codec = options.getOrDefault("codec", "snappy");
  }

  public static void main(String[] arguments) throws IOException {
    Map<String, String> options = new HashMap<>();
    Stream.of(arguments)
        .filter(word -> word.contains("="))
        .forEach(
            word ->
                options.put(
                    word.substring(0, word.indexOf('=')), word.substring(word.indexOf('=') + 1)));
    Benchmark benchmark = new Benchmark(options);
    try {
      benchmark.run(Stream.of(arguments).filter(word -> !word.contains("=")).toList());
    } finally {
      benchmark.peers.values().forEach(Peer::close);
    }
  }

  private Peer peer(String name) {
    return peers.computeIfAbsent(
        name,
        key ->
            new Peer(name, "-Xmx6g", "-Djava.util.concurrent.ForkJoinPool.common.parallelism=1"));
  }

  private List<Workload> choose(List<String> names) {
    Workloads workloads = new Workloads(data, this::peer, codec);
    Map<String, List<Workload>> known = new LinkedHashMap<>(Map.of("shapes", workloads.shapes()));
    Stream.concat(workloads.standard().stream(), workloads.shapes().stream())
        .forEach(workload -> known.put(workload.name(), List.of(workload)));
    return names.isEmpty()
        ? workloads.standard()
        : names.stream()
            .flatMap(
                name ->
                    Optional.ofNullable(known.get(name))
                        .orElseThrow(() -> Names.unknown("workload", name, known.keySet()))
                        .stream())
            .toList();
  }

  private void run(List<String> names) throws IOException {
    List<String> results = new ArrayList<>();
    System.out.println(
        "| workload | "
            + String.join(" | ", ENGINES)
            + " | ratio | target | size |\n"
            + "|---".repeat(8)
            + "|");
    for (Workload workload : choose(names)) {
      Map<String, Timing> timings = new LinkedHashMap<>();
      for (Workload.Run run : workload.runs()) {
        timings.put(run.engine(), time(workload, run));
      }
      if (timings.values().stream().map(Timing::answer).distinct().count() > 1) {
        throw new IllegalStateException(
            workload.name()
                + ": the answers of "
                + timings.keySet()
                + " are "
                + timings.values().stream().map(Timing::answer).toList());
      }
      Timing ours = requireNonNull(timings.get("Silt"));
      double peer =
          Stream.of("Spark", "Kernel")
              .map(timings::get)
              .filter(Objects::nonNull)
              .mapToDouble(Timing::median)
              .min()
              .orElseThrow();
      Timing spark = timings.get("Spark");
      System.out.printf(
          Locale.ROOT,
          "| %s | %s | %.1f | %.1f | %s |%n",
          workload.name(),
          ENGINES.stream()
              .map(engine -> Objects.toString(timings.get(engine), ""))
              .collect(joining(" | ")),
          peer / ours.median(),
          workload.target(),
          workload.writes() && spark != null
              ? String.format(Locale.ROOT, "%+.1f %%", 100.0 * ours.bytes / spark.bytes - 100)
              : "");
      results.add(
          String.format(
              Locale.ROOT,
              "%s\t%.4f\t%.4f\t%.1f",
              workload.name(),
              ours.median(),
              peer,
              workload.target()));
      Files.write(Path.of("target", "benchmark.tsv"), results);
    }
  }

  private Timing time(Workload workload, Workload.Run run) throws IOException {
    Instant warm = Instant.now().plus(workload.writes() ? Duration.ZERO : QUERY_WARM_UP);
    do {
      requireNonNull(run.timed().apply(table(workload, run)));
    } while (Instant.now().isBefore(warm));
    double[] seconds = new double[runs];
    for (int i = 0; ; i++) {
      Path table = table(workload, run);
      long start = System.nanoTime();
      Object result = run.timed().apply(table);
      seconds[i] = (System.nanoTime() - start) / 1e9;
      if (i == runs - 1) {
        Arrays.sort(seconds);
        return new Timing(
            seconds,
            String.valueOf(run.answer().apply(table, result)),
            workload.writes() && !run.engine().equals("DuckDB")
                ? Workloads.open(table).detail().sizeInBytes()
                : 0);
      }
    }
  }

  /** For a write, a copy of the starting table under a name that Spark has not cached. */
  private Path table(Workload workload, Workload.Run run) throws IOException {
    if (!workload.writes()) {
      return data.get(workload.start());
    }
    for (Path file :
        walk(Files.createDirectories(data.scratch())).stream()
            .skip(1)
            .sorted(Comparator.reverseOrder())
            .toList()) {
      Files.delete(file);
    }
    Path table = data.scratch().resolve(UUID.randomUUID().toString());
    if (!workload.start().isEmpty()) {
      Path start = data.get(workload.start());
      for (Path file : walk(start).stream().filter(Files::isRegularFile).toList()) {
        Path link = table.resolve(start.relativize(file));
        Files.createDirectories(requireNonNull(link.getParent()));
        Files.createLink(link, file);
      }
      Workloads.open(table)
          .alter()
          .setProperty(TableProperty.CODEC.key(), run.engine().equals("Silt") ? codec : "snappy")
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
