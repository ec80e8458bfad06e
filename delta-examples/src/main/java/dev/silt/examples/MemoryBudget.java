package dev.silt.examples;

import static dev.silt.examples.Examples.show;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.log.MemoryUsage;
import dev.silt.log.SiltConfig;
import java.io.IOException;
import java.time.LocalDate;
import java.util.stream.IntStream;

/** Gives Silt a part of a service's heap, and watches how much of it is used. */
public final class MemoryBudget {
  private MemoryBudget() {}

  /** The argument, if any, is an empty folder for the table. */
  public static void main(String[] arguments) throws IOException {
    String location = Examples.folder(arguments).toString();
    LocalDate day = LocalDate.of(2024, 3, 4);
    DeltaTable.create(location, SiltConfig.defaults())
        .rows(
            Rows.of(
                Trade.class,
                IntStream.range(0, 100_000).mapToObj(i -> new Trade("S" + i % 97, day, i))))
        .execute();

    SiltConfig config = SiltConfig.defaults().withMemoryBudget(64 << 20).withParallelism(4);
    DeltaTable table = DeltaTable.open(location, config);
    table.optimize().zOrderBy("symbol", "price").execute();
    MemoryUsage usage = config.memoryUsage();

    show("Afterwards", usage);
  }
}
