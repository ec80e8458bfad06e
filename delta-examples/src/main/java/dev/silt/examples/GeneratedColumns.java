package dev.silt.examples;

import static dev.silt.examples.Examples.show;
import static dev.silt.examples.Examples.showRefusal;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;

/** Columns that the table fills in, and rules that it keeps. */
public final class GeneratedColumns {
  private GeneratedColumns() {}

  /** The argument, if any, is an empty folder for the table. */
  public static void main(String[] arguments) throws IOException {
    Path path = Examples.folder(arguments);
    DeltaTable table =
        DeltaTable.create(path)
            .schema(
                """
            id BIGINT GENERATED ALWAYS AS IDENTITY,
            symbol STRING NOT NULL, date DATE, price BIGINT, venue STRING DEFAULT 'XNYS',
            year INT GENERATED ALWAYS AS (YEAR(date))
            """)
            .partitionBy("year")
            .execute();
    table.alter().addConstraint("positive", "price > 0").execute();

    table
        .append(
            Rows.of(
                Trade.class,
                List.of(
                    new Trade("ACME", LocalDate.of(2023, 12, 29), 12),
                    new Trade("ACME", LocalDate.of(2024, 1, 2), 13))))
        .execute();
    show("Filled in", table.scan());
    show(
        "Partitions skipped by a filter on date alone",
        table.scan().where("date >= '2024-01-01'").report().filesSkippedByPartition());
    showRefusal("A broken rule", () -> table.update().set("price", "price - 12").execute());
  }
}
