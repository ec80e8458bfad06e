package dev.silt.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.DeltaTable;
import dev.silt.Hdfs;
import dev.silt.Jvms;
import dev.silt.Ledger;
import dev.silt.Stress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("peers")
@Tag("long")
class HdfsInteropTest {
  @Test
  void sparkAppendsWhileSiltProcessesChangeTheSameTable(@TempDir Path root) throws IOException {
    try (Hdfs hdfs = new Hdfs(root);
        Peer spark = new Peer("spark")) {
      String location = hdfs.newFolder();
      DeltaTable table = Ledger.create(location, 3600, true);
      String name = "delta.`" + location + "`";
      List<String> lines = new ArrayList<>();
      AtomicLong account = new AtomicLong();
      Runnable append =
          () -> {
            long id = account.decrementAndGet();
            spark.sql("SET spark.databricks.delta.commitInfo.userMetadata=append " + id + " 7");
            spark.sql(
                "INSERT INTO %s (account, side, amount) VALUES (%s, 0, 7), (%s, 1, -7)"
                    .formatted(name, id, id));
          };
      append.run();
      CompletableFuture<List<String>> silt =
          CompletableFuture.supplyAsync(
              () -> Stress.write(location, List.of(), Jvms.size(100, 1000)),
              task -> new Thread(task).start());
      while (!silt.isDone()) {
        append.run();
      }
      lines.addAll(silt.join());

      Ledger.verify(location, lines);
      assertThat(account.get()).isLessThan(-1);
      assertThat(table.scan().where("account < 0").count()).isEqualTo(-2 * account.get());
      assertThat(
              Peer.first(spark.sql("SELECT count(*) FROM " + name + " WHERE account IS NOT NULL")))
          .isEqualTo(table.scan().count());
    }
  }
}
