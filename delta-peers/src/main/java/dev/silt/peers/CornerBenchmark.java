package dev.silt.peers;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.silt.internal.util.Names;
import dev.silt.s3.S3Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Times every feature through each interface and in Spark, at three sizes, and checks that their
 * answers agree.
 *
 * <p>Options: {@code rows=100,500000,5000000}, {@code storage=local} or {@code s3}, and {@code
 * skip=command,Spark} to leave interfaces out.
 */
final class CornerBenchmark {
  /** Silt does a job twice, and then up to so many times or until it has taken this long. */
  private static final int ROUNDS = 5;

  private static final double ENOUGH_SECONDS = 2;

  private final Peer spark;
  private final List<String> s3Options;
  private final List<Integer> sizes;

  /** The command starts a JVM, so Spark's time beside it includes Spark's start. */
  private final double sparkStart;

  private CornerBenchmark(
      Peer spark, List<String> s3Options, List<Integer> sizes, double sparkStart) {
    this.sparkStart = sparkStart;
    this.spark = spark;
    this.s3Options = s3Options;
    this.sizes = sizes;
  }

  /** Runs the named corners, or all. */
  static void run(List<String> names, Map<String, String> options) {
    List<String> s3Options =
        options.getOrDefault("storage", "local").equals("s3") ? S3Server.options() : List.of();
    List<Integer> sizes =
        Stream.of(options.getOrDefault("rows", "100,500000,5000000").split(",", -1))
            .map(Integer::valueOf)
            .toList();
    String[] skipped = options.getOrDefault("skip", "").split(",", -1);
    Map<String, Corner> corners = new LinkedHashMap<>();
    Stream.of(ReadCorners.all(), WriteCorners.all(), PipelineCorners.all())
        .flatMap(List::stream)
        .forEach(corner -> corners.put(corner.name(), corner.without(skipped)));
    System.out.println(
        "| corner | interface | seconds at "
            + sizes
            + " rows | Spark's time over that |\n|---|---|---|---|");
    long start = System.nanoTime();
    try (Peer spark = new Peer("spark", sparkOptions(s3Options))) {
      spark.sql("SELECT 1");
      CornerBenchmark benchmark =
          new CornerBenchmark(spark, s3Options, sizes, (System.nanoTime() - start) / 1e9);
      System.out.printf(Locale.ROOT, "| start | Spark | %.3f | |%n", benchmark.sparkStart);
      for (String name : names.isEmpty() ? corners.keySet() : names) {
        benchmark.report(
            Optional.ofNullable(corners.get(name))
                .orElseThrow(() -> Names.unknown("corner", name, corners.keySet())));
      }
    }
  }

  private static String[] sparkOptions(List<String> s3Options) {
    Stream<String> s3 =
        s3Options.isEmpty()
            ? Stream.of()
            : Stream.of(
                    "endpoint=" + System.getProperty("aws.endpointUrlS3"),
                    "endpoint.region=" + System.getProperty("aws.region"),
                    "access.key=" + System.getProperty("aws.accessKeyId"),
                    "secret.key=" + System.getProperty("aws.secretAccessKey"),
                    "aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                    "path.style.access=true",
                    // The linked files have no ETag.
                    "change.detection.source=none")
                .map(setting -> "-Dspark.hadoop.fs.s3a." + setting);
    return Stream.of(Stream.of("-Xmx6g"), s3Options.stream(), s3)
        .flatMap(some -> some)
        .toArray(String[]::new);
  }

  private void report(Corner corner) {
    List<Map<String, Double>> bySize = sizes.stream().map(rows -> time(corner, rows)).toList();
    for (String way : corner.ways().keySet()) {
      double start = way.equals(Corner.COMMAND) ? sparkStart : 0;
      boolean compared = corner.ways().containsKey(Corner.SPARK) && !way.equals(Corner.SPARK);
      System.out.printf(
          "| %s | %s | %s | %s |%n",
          corner.name(),
          way,
          bySize.stream()
              .map(seconds -> String.format(Locale.ROOT, "%.3f", seconds.get(way)))
              .collect(joining(" ")),
          bySize.stream()
              .filter(seconds -> compared)
              .map(
                  seconds ->
                      String.format(
                          Locale.ROOT,
                          "%.1f",
                          (start + requireNonNull(seconds.get(Corner.SPARK)))
                              / requireNonNull(seconds.get(way))))
              .collect(joining(" ")));
    }
  }

  /** The best time of each way. They take turns, so that none alone pays for the JIT compiler. */
  private Map<String, Double> time(Corner corner, int rows) {
    Map<String, Double> best = new HashMap<>();
    Map<String, String> answers = new TreeMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (String name : corner.ways().keySet()) {
        if (round > 0 && !repeats(name, rows, round, requireNonNull(best.get(name)))) {
          continue;
        }
        Corner.Way way = requireNonNull(corner.ways().get(name));
        Site site = site(corner, rows);
        way.before().accept(site);
        if (name.equals(Corner.SPARK)) {
          site.warm(corner.tables());
        }
        long start = System.nanoTime();
        Object result = way.timed().apply(site);
        best.merge(name, (System.nanoTime() - start) / 1e9, Math::min);
        answers.computeIfAbsent(name, key -> corner.answer().apply(site, result).toString());
        Datasets.delete(site.folder());
      }
    }
    if (Set.copyOf(answers.values()).size() > 1) {
      throw new IllegalStateException(corner.name() + ": the answers are " + answers);
    }
    return best;
  }

  private boolean repeats(String way, int rows, int round, double seconds) {
    return switch (way) {
      case Corner.COMMAND -> false;
      // Its first run of a job is mostly code generation.
      case Corner.SPARK -> round == 1 && rows == sizes.get(0);
      default -> round == 1 || round * seconds < ENOUGH_SECONDS;
    };
  }

  private Site site(Corner corner, int rows) {
    Path store = Path.of("target", "benchmark-1", "corners-" + rows).toAbsolutePath();
    String name = UUID.randomUUID().toString();
    Path folder = s3Options.isEmpty() ? store.resolve(name) : S3Server.file(name);
    for (String table : corner.tables()) {
      CornerTables.make(new Site(store, store.toString(), rows, List.of(), spark), table);
      if (Files.exists(store.resolve(table))) {
        Datasets.link(store.resolve(table), folder.resolve(table));
      }
    }
    return new Site(
        folder,
        s3Options.isEmpty() ? folder.toString() : "s3://" + S3Server.BUCKET + "/" + name,
        rows,
        s3Options,
        spark);
  }
}
