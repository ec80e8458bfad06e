package dev.silt.peers;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Lazy;
import dev.silt.pipeline.Pipeline;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Three layers on ten million orders, as a pipeline and as three queries of Structured Streaming.
 */
final class PipelineWorkloads {
  static final int ORDERS = 10_000_000;
  static final String PRODUCTS =
      "AS SELECT int(id) AS product_id, concat('product ', id) AS product, concat('department ', id % 20) AS department FROM range(0, 10000, 1, 1)";

  private static final String SCHEMA =
      "id BIGINT, customer INT, product_id INT, quantity INT, price DECIMAL(9,2), at TIMESTAMP";
  private static final String RULE = "quantity > 0";
  private static final String SILVER =
      "SELECT o.*, p.product, p.department FROM %s o JOIN %s p ON o.product_id = p.product_id";
  private static final String GOLD =
      "SELECT department, product, count(*) AS orders, sum(quantity * price) AS revenue FROM %s GROUP BY department, product";

  private final Datasets data;
  private final Supplier<Peer> spark;

  PipelineWorkloads(Datasets data, Supplier<Peer> spark) {
    this.data = data;
    this.spark = spark;
  }

  /** The query of so many orders, in so many files. */
  static String orders(long rows, int files) {
    return """
        SELECT id, int(pmod(hash(id, 1), 500000)) AS customer, int(pmod(hash(id, 2), 10000)) AS product_id, int(pmod(hash(id, 3), 50)) AS quantity,
        CAST(pmod(hash(id, 4), 100000) / 100 AS DECIMAL(9,2)) AS price, timestamp_seconds(1700000000 + id) AS at FROM range(0, %s, 1, %s)"""
        .formatted(rows, files);
  }

  List<Workload> all() {
    return List.of(
        new Workload(
            "pipeline",
            3,
            "orders",
            false,
            false,
            List.of(first("Silt", this::silt), first("Spark", this::streaming))),
        new Workload(
            "pipeline-update",
            10,
            "new-orders",
            false,
            false,
            List.of(update("Silt", this::silt), update("Spark", this::streaming))));
  }

  private Workload.Run first(String engine, Consumer<Path> run) {
    return new Workload.Run(engine, orders -> start(run), (orders, folder) -> check((Path) folder));
  }

  /** The first run is a part of the warm-up. */
  private Workload.Run update(String engine, Consumer<Path> run) {
    Lazy<Path> folder = new Lazy<>(() -> start(run));
    return new Workload.Run(
        engine,
        orders -> {
          // A second link to a file would be the same file, which loads only once.
          deliver(
              orders,
              folder.get(),
              (to, file) -> Files.copy(file, to, StandardCopyOption.COPY_ATTRIBUTES));
          run.accept(folder.get());
          return folder.get();
        },
        (orders, ignored) -> check(folder.get()));
  }

  private Path start(Consumer<Path> run) {
    Path folder = data.copy("");
    deliver(data.get("orders"), folder, Files::createLink);
    run.accept(folder);
    return folder;
  }

  private interface Transfer {
    Path make(Path to, Path file) throws IOException;
  }

  private static void deliver(Path files, Path folder, Transfer transfer) {
    for (File file :
        requireNonNull(files.toFile().listFiles((parent, name) -> name.endsWith(".csv")))) {
      Failures.io(
          "deliver",
          file.toString(),
          () ->
              transfer.make(
                  Files.createDirectories(folder.resolve("in")).resolve(UUID.randomUUID() + ".csv"),
                  file.toPath()));
    }
  }

  private void silt(Path folder) {
    Pipeline pipeline = Pipeline.named("sales", folder.toString()).config(SiltJobs.SNAPPY);
    pipeline
        .streamingTable("bronze")
        .query("SELECT * FROM STREAM read_files(?, schema => ?)", folder + "/in", SCHEMA);
    pipeline
        .streamingTable("silver")
        .expectOrDrop("ordered", RULE)
        .query(SILVER.formatted("STREAM(bronze)", Peer.table(data.get("products"))));
    pipeline.materializedView("gold").query(GOLD.formatted("silver"));
    pipeline.update().execute();
  }

  private void streaming(Path folder) {
    spark
        .get()
        .ask("stream", "SELECT * FROM input", folder + "/in", folder + "/bronze", "append", SCHEMA);
    spark.get().ask("stream", silver("input"), folder + "/bronze", folder + "/silver", "append");
    spark
        .get()
        .ask("stream", GOLD.formatted("input"), folder + "/silver", folder + "/gold", "complete");
  }

  private String silver(String orders) {
    return SILVER.formatted(orders, Peer.table(data.get("products"))) + " WHERE " + RULE;
  }

  /**
   * The engines make different numbers of updates, so each is compared with a plain query on its
   * own files.
   */
  private Object check(Path folder) {
    spark
        .get()
        .sql(
            "CREATE OR REPLACE TEMP VIEW delivered (%s) USING csv OPTIONS (path '%s/in', header true)"
                .formatted(SCHEMA, folder));
    String digest = "SELECT count(*), sum(CAST(xxhash64(*) AS DECIMAL(38,0))) FROM ";
    if (!spark
        .get()
        .sql(digest + Peer.table(folder.resolve("gold")))
        .equals(
            spark
                .get()
                .sql(digest + "(" + GOLD.formatted("(" + silver("delivered") + ")") + ")"))) {
      throw new IllegalStateException("The gold table in " + folder + " is wrong");
    }
    return "checked";
  }
}
