package dev.silt.examples;

import static dev.silt.examples.Examples.show;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Adds, renames and widens columns without rewriting a file, then takes it all back. */
public final class SchemaEvolution {
  private SchemaEvolution() {}

  /** The argument, if any, is an empty folder for the table. */
  public static void main(String[] arguments) throws IOException {
    DeltaTable table =
        DeltaTable.create(Examples.folder(arguments))
            .rows(Rows.ofMaps("id INT, name STRING", List.of(Map.of("id", 1, "name", "bolt"))))
            .execute();
    table
        .upsert(Rows.ofMaps(List.of(Map.of("id", 2, "name", "nut", "grams", 1.5))), "id")
        .mergeSchema()
        .execute();
    show("A column from the source", table.scan());

    table
        .alter()
        .setProperty("delta.columnMapping.mode", "name")
        .setProperty("delta.enableTypeWidening", "true")
        .renameColumn("name", "part")
        .widenColumn("id", "BIGINT")
        .addColumns("note STRING")
        .execute();
    show("Altered", table.schema());

    table.restore().toVersion(0).execute();
    show("Restored", table.scan());
  }
}
