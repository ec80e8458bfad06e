package dev.silt.log;

import dev.silt.action.AddFile;
import dev.silt.action.Metadata;
import dev.silt.internal.sql.Ddl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** A log with made-up files, as a connector with its own data would have. */
abstract class LogFixture {
  @TempDir Path folder;

  DeltaLog open() {
    return DeltaLog.at(folder.toString());
  }

  DeltaLog create(String schema, List<String> partitionBy, String... properties) {
    Metadata metadata = Metadata.of(Ddl.columns(schema), partitionBy, Map.of());
    for (int i = 0; i < properties.length; i += 2) {
      metadata = metadata.withProperty("delta." + properties[i], properties[i + 1]);
    }
    DeltaLog log = open();
    Transaction transaction = log.begin();
    transaction.setMetadata(metadata);
    transaction.commit(new Operation("CREATE TABLE"));
    return log;
  }

  DeltaLog create(String... properties) {
    return create("id BIGINT", List.of(), properties);
  }

  static AddFile file(String path, long min, long max) {
    return new AddFile(
        path,
        Map.of(),
        100,
        0,
        "{\"numRecords\":2,\"minValues\":{\"id\":%s},\"maxValues\":{\"id\":%s},\"nullCount\":{\"id\":0}}"
            .formatted(min, max));
  }

  static long commit(DeltaLog log, Consumer<Transaction> changes) {
    Transaction transaction = log.begin();
    changes.accept(transaction);
    return transaction.commit(new Operation("WRITE"));
  }

  static void append(DeltaLog log, int count) {
    IntStream.range(0, count)
        .forEach(
            i ->
                commit(
                    log,
                    transaction ->
                        transaction.add(file("f" + (transaction.snapshot().version() + 1), 0, 1))));
  }

  static List<String> paths(List<AddFile> files) {
    return files.stream().map(AddFile::path).sorted().toList();
  }

  Path logFile(long version, String suffix) {
    return folder.resolve("_delta_log/" + LogStore.pad(version) + suffix);
  }

  void writeCommit(long version, String... lines) throws IOException {
    Files.writeString(logFile(version, ".json"), String.join("\n", lines).replace('\'', '"'));
  }

  void deleteCommits(long from, long to) throws IOException {
    for (long version = from; version <= to; version++) {
      Files.delete(logFile(version, ".json"));
    }
  }
}
