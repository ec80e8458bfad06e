package dev.silt.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.DeltaTable;
import dev.silt.RowForm;
import dev.silt.internal.util.Lazy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** The peers that all tests share, each started when first needed. They end with this JVM. */
final class Engines {
  // Short runs gain nothing from the optimising compiler.
  private static final Lazy<Peer> SPARK =
      new Lazy<>(
          () ->
              new Peer(
                  "spark",
                  "-Xmx3g",
                  "-XX:TieredStopAtLevel=1",
                  "-XX:ReservedCodeCacheSize=512m",
                  "-XX:+UseParallelGC"));
  private static final Lazy<Peer> KERNEL =
      new Lazy<>(() -> new Peer("kernel", "-Xmx1g", "-XX:TieredStopAtLevel=1"));

  private Engines() {}

  static Peer spark() {
    return SPARK.get();
  }

  static String resource(String name) throws IOException {
    try (InputStream text = Engines.class.getResourceAsStream("/" + name)) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }

  static List<String> query(String sql) {
    return lines(spark().sql(sql));
  }

  static List<String> sparkRows(Path table) {
    return query("SELECT * FROM " + Peer.table(table));
  }

  static List<String> kernelRows(Path table, long version) {
    return lines(KERNEL.get().ask("read", table.toString(), Long.toString(version)));
  }

  /** Checks that Spark and Kernel read the newest version as Silt does, and returns its rows. */
  static List<String> agreed(Path folder) {
    DeltaTable table = DeltaTable.open(folder);
    List<String> rows = RowForm.lines(table.scan());
    assertThat(sparkRows(folder)).as("Spark at version " + table.version()).isEqualTo(rows);
    assertThat(kernelRows(folder, table.version()))
        .as("Kernel at version " + table.version())
        .isEqualTo(rows);
    return rows;
  }

  /**
   * Checks that Spark accepts the newest checksum file, and returns the checkpoint that it uses.
   */
  static long validate(Path table) {
    List<?> answer = (List<?>) spark().ask("validate", table.toString()).get(0);
    assertThat(answer.get(0)).as("checksum of " + table).isEqualTo(true);
    return (Long) answer.get(1);
  }

  private static List<String> lines(List<?> rows) {
    return rows.stream().map(RowForm::of).sorted().toList();
  }
}
