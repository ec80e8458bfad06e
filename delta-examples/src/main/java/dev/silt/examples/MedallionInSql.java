package dev.silt.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.silt.pipeline.Pipeline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Bronze, silver and gold tables, declared in {@code medallion.sql}. */
public final class MedallionInSql {
  private MedallionInSql() {}

  public static void main(String[] arguments) throws IOException {
    Path warehouse = Examples.folder(arguments);
    Shop shop = new Shop(warehouse.resolve("_input"));
    try (InputStream file =
        requireNonNull(MedallionInSql.class.getResourceAsStream("/medallion.sql"))) {
      String script = new String(file.readAllBytes(), UTF_8);
      shop.trade(
          Pipeline.named("shop", warehouse.toString())
              .set("input", shop.folder.toString())
              .sql("medallion.sql", script),
          warehouse);
    }
  }
}
