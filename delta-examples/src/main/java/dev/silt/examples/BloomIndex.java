package dev.silt.examples;

import static dev.silt.examples.Examples.show;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.ScanReport;
import java.io.IOException;
import java.util.Map;
import java.util.Random;

/** Finds one random key among many files, where minimum and maximum cannot help. */
public final class BloomIndex {
  private BloomIndex() {}

  /** The argument, if any, is an empty folder for the table. */
  public static void main(String[] arguments) throws IOException {
    DeltaTable table =
        DeltaTable.create(Examples.folder(arguments)).schema("token STRING").execute();
    table.alter().addBloomFilter("token", 0.01, 1_000_000).execute();
    Random random = new Random(1);
    for (int file = 0; file < 20; file++) {
      table
          .append(
              Rows.ofMaps(
                  random
                      .longs(1000)
                      .mapToObj(key -> Map.of("token", Long.toHexString(key)))
                      .toList()))
          .execute();
    }
    String token = Long.toHexString(new Random(1).nextLong());
    ScanReport report = table.scan().where("token = ?", token).report();
    show("One look-up in 20 files", report);
  }
}
