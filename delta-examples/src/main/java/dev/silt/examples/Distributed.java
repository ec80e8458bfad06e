package dev.silt.examples;

import dev.silt.DeltaTable;
import dev.silt.DistributedAppend;
import dev.silt.Rows;
import dev.silt.ScanSplit;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Copies a table as a cluster would: splits go out to workers, and their parts come back for one
 * commit.
 */
public final class Distributed {
  private Distributed() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Examples.folder(arguments);
    DeltaTable source =
        DeltaTable.create(folder.resolve("source"))
            .rows(
                Rows.of(
                    Trade.class,
                    List.of(
                        new Trade("ACME", LocalDate.of(2024, 1, 2), 12),
                        new Trade("BOLT", LocalDate.of(2024, 1, 2), 7))))
            .execute();
    DeltaTable target = DeltaTable.create(folder.resolve("target")).schema(Trade.class).execute();

    DistributedAppend append = target.distributedAppend();
    DistributedAppend.Writer writer = append.writer();
    List<DistributedAppend.Part> parts = new ArrayList<>();
    for (ScanSplit split : source.scan().where("price > 10").splits(8)) {
      parts.add(onWorker(() -> writer.write(split.rows())));
    }
    append.commit(parts);

    Examples.show("Copied", target.scan());
  }

  private interface Task<T> extends Supplier<T>, Serializable {}

  /** Stands for a cluster: only bytes go there and back. */
  private static <T> T onWorker(Task<T> task) throws IOException {
    return sent(sent(task).get());
  }

  @SuppressWarnings("unchecked") // What is read is what was written.
  private static <T> T sent(T value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      return (T) in.readObject();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }
}
