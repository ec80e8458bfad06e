package dev.silt.examples;

import static java.util.stream.Collectors.joining;

import dev.silt.DeltaTable;
import dev.silt.pipeline.Pipeline;
import dev.silt.pipeline.PipelineResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Made-up departments, products and orders, as files in a folder. */
final class Shop {
  private static final int ORDERS = 1000;
  private static final int PRODUCTS = 12;

  final Path folder;
  private int orders;

  Shop(Path folder) throws IOException {
    this.folder = folder;
    Files.createDirectories(folder.resolve("orders"));
    Files.writeString(
        folder.resolve("departments.csv"),
        "department_id,department\n0,bakery\n1,dairy\n2,produce\n");
    Files.writeString(
        folder.resolve("products.csv"),
        IntStream.range(0, PRODUCTS)
            .mapToObj(id -> id + ",product " + id + "," + id % 3 + "," + (id + 1) + ".50")
            .collect(joining("\n", "product_id,product,department_id,price\n", "")));
  }

  /** Adds a file of orders. One in 50 has no quantity, and one in 250 an unknown product. */
  void takeOrders() throws IOException {
    Files.write(
        folder.resolve("orders/" + orders + ".json"),
        IntStream.range(orders, orders + ORDERS)
            .mapToObj(
                id ->
                    "{\"order_id\":%s,\"product_id\":%s,\"quantity\":%s}"
                        .formatted(
                            id,
                            id % 250 == 1 ? PRODUCTS : id * 7 % PRODUCTS,
                            id % 50 == 0 ? 0 : 1 + id % 4))
            .toList());
    orders += ORDERS;
  }

  /** Takes orders and updates a pipeline twice, and shows the results. */
  void trade(Pipeline pipeline, Path warehouse) throws IOException {
    for (String title : List.of("The first run", "The next run")) {
      takeOrders();
      PipelineResult result = pipeline.update().execute();
      Examples.show(
          title,
          result.tables().stream()
              .map(table -> table.name() + " " + table.state() + " " + table.rows())
              .collect(joining("\n  ")));
      Examples.show("Its report", String.valueOf(result.report()));
    }
    Examples.show("Departments", DeltaTable.open(warehouse.resolve("department_totals")).scan());
    Examples.show("Products", DeltaTable.open(warehouse.resolve("product_totals")).scan());
  }
}
