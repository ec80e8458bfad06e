package dev.silt.examples;

import static dev.silt.examples.Examples.show;

import dev.silt.DeltaTable;
import dev.silt.Follower;
import dev.silt.Row;
import dev.silt.Rows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/** Reads what changed in a table, and copies new rows to another exactly once. */
public final class ChangeDataFeed {
  private ChangeDataFeed() {}

  /** The argument, if any, is an empty folder for the tables. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Examples.folder(arguments);
    DeltaTable table =
        DeltaTable.create(folder.resolve("trades"))
            .schema(Trade.class)
            .property("delta.enableChangeDataFeed", "true")
            .execute();
    DeltaTable copy = DeltaTable.create(folder.resolve("copy")).schema(Trade.class).execute();
    table
        .append(Rows.of(Trade.class, List.of(new Trade("ACME", LocalDate.of(2024, 3, 4), 12))))
        .execute();

    long offset = copy.appVersion("copier").orElse(0);
    Optional<Follower.Increment> next = table.follow().maxFiles(100).next(offset);
    next.ifPresent(more -> copy.append(more.rows()).idempotent("copier", more.offset()).execute());
    show("Copied", copy.scan());

    table.update().set("price", "13").execute();
    List<Row> changes = table.changes().fromVersion(2).toList();
    changes.forEach(change -> show(String.valueOf(change.get("_change_type")), change));
  }
}
