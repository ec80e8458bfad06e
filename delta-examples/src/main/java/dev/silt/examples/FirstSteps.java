package dev.silt.examples;

import static dev.silt.examples.Examples.show;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;

/** The README's program. */
public final class FirstSteps {
  private FirstSteps() {}

  /** The argument, if any, is an empty folder for the table. */
  public static void main(String[] arguments) throws IOException {
    Path path = Examples.folder(arguments);
    LocalDate day = LocalDate.of(2024, 3, 4);
    List<Trade> trades = List.of(new Trade("ACME", day, 12), new Trade("BOLT", day, 7));
    List<Trade> latest = List.of(new Trade("ACME", day, 13));

    DeltaTable table = DeltaTable.create(path).schema(Trade.class).execute();
    table.append(Rows.of(Trade.class, trades)).execute();
    table.upsert(Rows.of(Trade.class, latest), "symbol", "date").execute();
    table.delete().where("price < ?", 10).execute();
    List<Trade> now = table.scan().where("symbol = ?", "ACME").toList(Trade.class);
    List<Trade> before = table.scan().versionAsOf(1).toList(Trade.class);
    table.optimize().execute();
    table.vacuum().execute();

    show("Now", now);
    show("At version 1", before);
  }
}
