package dev.silt.examples;

import static dev.silt.examples.Examples.show;

import dev.silt.action.AddFile;
import dev.silt.action.Metadata;
import dev.silt.log.DeltaLog;
import dev.silt.log.Operation;
import dev.silt.log.Transaction;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Uses the log alone, as a program that writes its own Parquet files would. */
public final class Connector {
  private Connector() {}

  /** The argument, if any, is an empty folder for the table. */
  public static void main(String[] arguments) throws IOException {
    DeltaLog log = DeltaLog.at(Examples.folder(arguments).toString());
    StructType schema = StructType.of(new Field("id", Primitive.LONG));
    String stats = "{\"numRecords\":10,\"minValues\":{\"id\":0},\"maxValues\":{\"id\":9}}";

    Transaction transaction = log.begin();
    if (transaction.createsTable()) {
      transaction.setMetadata(Metadata.of(schema, List.of(), Map.of()));
    }
    transaction.add(new AddFile("mine.parquet", Map.of(), 512, System.currentTimeMillis(), stats));
    long version = transaction.commit(new Operation("WRITE"));

    List<AddFile> candidates = log.snapshotAt(version).files("id = ?", 7);
    show("Files that may hold id 7", candidates.stream().map(AddFile::path).toList());
    show("Files that may hold id 70", log.snapshot().files("id = ?", 70));
  }
}
