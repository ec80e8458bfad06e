package dev.silt.peers;

import static dev.silt.peers.SiltJobs.expect;

import dev.silt.DeltaTable;
import dev.silt.Scan;
import dev.silt.internal.expr.Text;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Lazy;
import dev.silt.log.SiltConfig;
import dev.silt.sql.CopyInto;
import dev.silt.vector.Batch;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The jobs on lineitem whose gain from more threads {@link ScalingBenchmark} measures. */
final class ScalingJobs {
  private static final int FILES = 8;

  /** The large file has the rows so many times. */
  private static final int REPEATS = 3;

  /**
   * One job.
   *
   * @param start gives a new place to work in, with the table that the job starts from
   * @param settings changes the default ones
   * @param sums gives the {@link Sums} of lineitem's columns in the table that it must leave
   */
  record Job(
      Supplier<Path> start,
      UnaryOperator<SiltConfig> settings,
      BiConsumer<String, SiltConfig> work,
      LongSupplier sums) {}

  private final Datasets data;
  private final Lazy<Path> lineitem = new Lazy<>(this::inFiles);
  private final Lazy<Path> large = new Lazy<>(this::inOneFile);
  private final Lazy<Path> csv = new Lazy<>(this::asCsv);

  ScalingJobs(Datasets data) {
    this.data = data;
  }

  Map<String, Job> all() {
    UnaryOperator<SiltConfig> same = UnaryOperator.identity();
    LongSupplier unchanged = () -> Sums.of(scan(SiltConfig.defaults()));
    LongSupplier merged = () -> unchanged.getAsLong() + scan(SiltConfig.defaults()).count();
    Map<String, Job> jobs = new LinkedHashMap<>();
    jobs.put("partitioned", new Job(() -> data.copy(""), same, this::partition, unchanged));
    jobs.put("merge", new Job(() -> copy(lineitem), this::unableToSpill, this::merge, merged));
    jobs.put("merge-spilled", new Job(() -> copy(lineitem), this::bound, this::merge, merged));
    jobs.put(
        "zorder",
        new Job(
            () -> copy(lineitem),
            same,
            (table, config) ->
                DeltaTable.open(table, config).optimize().zOrderBy("partkey", "shipdate").execute(),
            unchanged));
    jobs.put("csv", new Job(this::emptyBesideCsv, same, this::load, unchanged));
    jobs.put(
        "large-file",
        new Job(
            () -> copy(large),
            same,
            (table, config) ->
                DeltaTable.open(table, config).delete().where("partkey % 100 = 0").execute(),
            () -> REPEATS * Sums.of(scan(SiltConfig.defaults()).where("partkey % 100 != 0"))));
    return jobs;
  }

  private Scan scan(SiltConfig config) {
    return DeltaTable.open(lineitem.get().toString(), config).scan();
  }

  private void partition(String table, SiltConfig config) {
    DeltaTable.create(table, config)
        .partitionBy("part")
        .rows(scan(config).withColumn("part", "partkey % 200"))
        .execute();
  }

  private void merge(String table, SiltConfig config) {
    DeltaTable.open(table, config)
        .upsert(scan(config).withColumn("suppkey", "suppkey + 1"), "orderkey", "linenumber")
        .execute();
  }

  private void load(String table, SiltConfig config) {
    CopyInto.of(DeltaTable.open(table, config), csv.get().toString()).execute();
  }

  /** Nothing can spill into a file, so a job that ends has stayed in memory. */
  private SiltConfig unableToSpill(SiltConfig config) {
    return config.withSpillDirectory(Path.of(Peer.JAVA));
  }

  /** A budget of a third of what the rows take in memory. */
  private SiltConfig bound(SiltConfig config) {
    try (Stream<Batch> batches = scan(config).batches()) {
      return config.withMemoryBudget(batches.mapToLong(Batch::byteSize).sum() / 3);
    }
  }

  private Path copy(Lazy<Path> table) {
    Path copy = data.copy("");
    Datasets.link(table.get(), copy);
    return copy;
  }

  private Path emptyBesideCsv() {
    csv.get();
    return create(data.copy(""));
  }

  private Path inFiles() {
    Path path = data.copy("");
    DeltaTable generated = DeltaTable.open(data.get("generated"));
    DeltaTable table = DeltaTable.open(create(path));
    // TPC-H uses a quarter of the order keys, and an order has four items on average.
    long keys = generated.scan().count() / FILES;
    for (int file = 0; file < FILES; file++) {
      table
          .append(generated.scan().where("least(orderkey div ?, ?) = ?", keys, FILES - 1, file))
          .execute();
    }
    return path;
  }

  private Path inOneFile() {
    Path path = create(data.copy(""));
    DeltaTable table = DeltaTable.open(path.toString(), SiltConfig.defaults().withParallelism(1));
    for (int i = 0; i < REPEATS; i++) {
      table.append(scan(SiltConfig.defaults())).execute();
    }
    table.optimize().targetFileSize(1L << 40).execute();
    expect("the number of files", 1, table.log().snapshot().files().size());
    return path;
  }

  private static Path create(Path table) {
    DeltaTable.create(table).schema(Lineitem.SCHEMA).execute();
    return table;
  }

  private Path asCsv() {
    Path file = Path.of(data.copy("") + ".csv");
    Scan rows = scan(SiltConfig.defaults());
    return Failures.io(
        "write",
        file.toString(),
        () -> {
          try (Writer text = Files.newBufferedWriter(file);
              Stream<Batch> batches = rows.batches()) {
            text.write(String.join(",", rows.schema().names()) + "\n");
            for (Iterator<Batch> all = batches.iterator(); all.hasNext(); ) {
              text.write(lines(all.next()));
            }
          }
          return file;
        });
  }

  /** Only the last column, the comment, may hold commas. */
  private static String lines(Batch batch) {
    StringBuilder text = new StringBuilder();
    int last = batch.schema().size() - 1;
    for (int row = 0; row < batch.size(); row++) {
      for (int column = 0; column < last; column++) {
        text.append(Text.format(batch.column(column), row)).append(',');
      }
      text.append('"').append(batch.column(last).getString(row)).append("\"\n");
    }
    return text.toString();
  }
}
