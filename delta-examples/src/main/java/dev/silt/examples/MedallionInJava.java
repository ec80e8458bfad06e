package dev.silt.examples;

import dev.silt.pipeline.Pipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The tables of {@link MedallionInSql}, declared in Java. */
public final class MedallionInJava {
  private MedallionInJava() {}

  public static void main(String[] arguments) throws IOException {
    Path warehouse = Examples.folder(arguments);
    Shop shop = new Shop(warehouse.resolve("_input"));
    Path input = shop.folder;

    Pipeline pipeline = Pipeline.named("shop", warehouse.toString());
    pipeline
        .streamingTable("orders_bronze")
        .query("SELECT * FROM STREAM read_files(?, format => 'json')", input + "/orders");
    for (String key : List.of("product", "department")) {
      pipeline
          .materializedView(key + "_totals")
          .query(
              "SELECT "
                  + key
                  + ", count(*) AS orders, sum(amount) AS revenue FROM orders_silver GROUP BY 1");
    }

    pipeline
        .materializedView("departments")
        .query("SELECT department_id, department FROM read_files(?)", input + "/departments.csv");
    pipeline
        .materializedView("products")
        .query(
            "SELECT * EXCEPT (_rescued_data) FROM read_files(?, schemaHints => 'price DECIMAL(9,2)')",
            input + "/products.csv");
    pipeline
        .streamingTable("orders_silver")
        .expectOrDrop("has_quantity", "quantity > 0")
        .expect("known_product", "product IS NOT NULL")
        .quarantine("orders_dropped")
        .query(
            """
            SELECT order_id, product, department, quantity, quantity * price AS amount
            FROM STREAM(orders_bronze) LEFT JOIN products USING (product_id) LEFT JOIN departments USING (department_id)""");
    shop.trade(pipeline, warehouse);
  }
}
