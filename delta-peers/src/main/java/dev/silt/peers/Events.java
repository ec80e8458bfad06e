package dev.silt.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Failures;
import java.io.BufferedWriter;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;

/** Web traffic in time order, as text files. Every format has the same rows. */
final class Events {
  static final int ROWS = 5_000_000;
  static final String SCHEMA =
      "event_id STRING, user_id BIGINT, ts TIMESTAMP, url STRING, country STRING, device STRING, revenue DOUBLE, status INT";

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS");
  private static final List<String> SECTIONS =
      List.of("products", "search", "blog", "cart", "help", "account");
  private static final List<String> COUNTRIES =
      List.of("US", "DE", "IN", "BR", "GB", "FR", "JP", "CA", "ES", "AU", "MX", "NL");
  private static final List<String> DEVICES = List.of("mobile", "desktop", "tablet", "tv");
  private static final List<Integer> STATUSES = List.of(200, 304, 302, 404, 500);

  private Events() {}

  /** Writes one file and its folder. Its name ends in .csv or .json, and perhaps .gz. */
  static void write(Path path, long rows) {
    String name = String.valueOf(path.getFileName());
    Failures.io(
        "write",
        path.toString(),
        () -> {
          Files.createDirectories(requireNonNull(path.getParent()));
          try (OutputStream file = Files.newOutputStream(path);
              OutputStream bytes =
                  name.endsWith(".gz") ? new GZIPOutputStream(file, 1 << 16) : file;
              Writer text = new BufferedWriter(new OutputStreamWriter(bytes, UTF_8))) {
            boolean json = name.contains(".json");
            text.write(json ? "" : SCHEMA.replaceAll(" [A-Z]+", "").replace(" ", "") + "\n");
            SplittableRandom random = new SplittableRandom(1);
            LocalDateTime time = LocalDateTime.of(2026, 1, 1, 0, 0);
            for (long row = 0; row < rows; row++) {
              time = time.plusNanos(random.nextLong(1000) * 1_000_000);
              text.write(line(random, time, json));
            }
          }
          return path;
        });
  }

  private static String line(SplittableRandom random, LocalDateTime time, boolean json) {
    return (json
            ? "{\"event_id\":\"%s\",\"user_id\":%s,\"ts\":\"%s\",\"url\":\"https://shop.example.com/%s/%s\",\"country\":\"%s\",\"device\":\"%s\",\"revenue\":%s,\"status\":%s}\n"
            : "%s,%s,%s,https://shop.example.com/%s/%s,%s,%s,%s,%s\n")
        .formatted(
            new UUID(random.nextLong(), random.nextLong()),
            skewed(random, 1_000_000),
            TIME.format(time),
            SECTIONS.get(skewed(random, SECTIONS.size())),
            skewed(random, 100_000),
            COUNTRIES.get(skewed(random, COUNTRIES.size())),
            DEVICES.get(skewed(random, DEVICES.size())),
            random.nextInt(20) == 0 ? random.nextInt(50_000) / 100.0 : json ? "null" : "",
            STATUSES.get(skewed(random, STATUSES.size())));
  }

  private static int skewed(SplittableRandom random, int bound) {
    return (int) (bound * Math.pow(random.nextDouble(), 4));
  }
}
