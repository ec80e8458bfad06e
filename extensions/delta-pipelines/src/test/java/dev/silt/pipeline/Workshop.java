package dev.silt.pipeline;

import static java.util.stream.Collectors.joining;

import dev.silt.DeltaTable;
import dev.silt.RowForm;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A pipeline with each kind of state, whose input arrives in numbered files. */
public final class Workshop {
  public static final List<String> TABLES =
      List.of("bronze", "silver", "bad", "windows", "totals", "latest", "history");

  public static final String SQL =
      """
      CREATE STREAMING TABLE bronze AS SELECT * FROM STREAM read_files('${root}/in', schema => 'id INT, key INT, at TIMESTAMP, amount DECIMAL(9,2)');
      CREATE STREAMING TABLE silver (CONSTRAINT positive EXPECT (amount > 0) ON VIOLATION DROP ROW)
      TBLPROPERTIES (pipelines.quarantine = 'bad') AS SELECT DISTINCT * FROM STREAM bronze;
      CREATE STREAMING TABLE windows AS SELECT window.start, key, sum(amount) AS total
      FROM STREAM silver WATERMARK at DELAY OF INTERVAL 5 MINUTES GROUP BY window(at, '10 minutes', '5 minutes'), key;
      CREATE MATERIALIZED VIEW totals AS SELECT key, count(*) AS n, avg(amount) AS mean FROM silver GROUP BY key;
      CREATE STREAMING TABLE latest TBLPROPERTIES (delta.enableChangeDataFeed = true);
      APPLY CHANGES INTO latest FROM STREAM silver KEYS (key) IGNORE NULL UPDATES APPLY AS DELETE WHEN id % 7 = 0 APPLY AS TRUNCATE WHEN id = 33 SEQUENCE BY id;
      CREATE STREAMING TABLE history;
      APPLY CHANGES INTO history FROM STREAM silver KEYS (key) APPLY AS DELETE WHEN id % 7 = 0 SEQUENCE BY struct(at, id) STORED AS SCD TYPE 2""";

  private Workshop() {}

  /** Each file repeats rows of the one before, and has some that are late. */
  public static void deliver(Path root, int file) {
    String rows =
        IntStream.range(20 * file, 20 * file + 25)
            .mapToObj(
                id -> {
                  long mixed = Bytes.mix(id + 1) >>> 1;
                  return "%s,%s,%s,%s"
                      .formatted(
                          id,
                          mixed % 4,
                          Instant.EPOCH.plusSeconds(60L * id - mixed % 1500),
                          BigDecimal.valueOf(mixed % 1001 - 100, 2));
                })
            .collect(joining("\n", "id,key,at,amount\n", ""));
    Failures.io(
        "write",
        "a file",
        () ->
            Files.writeString(
                Files.createDirectories(root.resolve("in")).resolve(file + ".csv"), rows));
  }

  public static Pipeline pipeline(Path root, String warehouse) {
    return Pipeline.named("p", warehouse).set("root", root.toString()).sql("workshop", SQL);
  }

  public static Map<String, List<String>> contents(String warehouse) {
    return TABLES.stream()
        .collect(
            Collectors.toMap(
                name -> name,
                name -> RowForm.lines(DeltaTable.open(warehouse + "/" + name).scan())));
  }

  /** Runs it once, and prints a dot whenever a table starts. */
  public static void main(String[] arguments) {
    pipeline(Path.of(arguments[0]), arguments[1])
        .update()
        .onProgress(
            table -> {
              System.out.print(table.state() == TableResult.State.RUNNING ? "." : "");
              System.out.flush();
            })
        .execute();
  }
}
