package dev.silt.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.DeltaTable;
import dev.silt.Row;
import dev.silt.Rows;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Failures;
import dev.silt.log.SiltConfig;
import dev.silt.peers.Workload.Run;
import dev.silt.storage.LocalStorage;
import dev.silt.vector.Batch;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What the benchmark runs. In SQL, {@code @} is the table. */
final class Workloads {
  private static final SiltConfig TWO_THREADS = SiltConfig.defaults().withParallelism(2);
  private static final String Q6 =
      "shipdate >= DATE '1994-01-01' AND shipdate < DATE '1995-01-01' AND discount BETWEEN 0.05 AND 0.07 AND quantity < 24";
  private static final String ORDER = "30023";
  private static final String ID = "777777777";

  private final Datasets data;
  private final Function<String, Peer> peers;
  private final String codec;

  Workloads(Datasets data, Function<String, Peer> peers, String codec) {
    this.data = data;
    this.peers = peers;
    this.codec = codec;
  }

  static DeltaTable open(Path table) {
    return DeltaTable.open(table.toString(), TWO_THREADS);
  }

  /** The log, and TPC-H's lineitem. */
  List<Workload> standard() {
    Run sparkRows =
        returning(
            "Spark",
            table -> first(peers.apply("spark").ask("rows", "SELECT * FROM " + Peer.table(table))));
    String q6 = "SELECT sum(extendedprice * discount) FROM @ WHERE " + Q6;
    List<Workload> all =
        new ArrayList<>(
            List.of(
                query(
                    "start",
                    2.5,
                    "tiny",
                    returning("Silt", Workloads::coldRead),
                    returning("Kernel", Workloads::coldKernel)),
                query(
                    "list",
                    3,
                    "million",
                    returning(
                        "Silt",
                        table ->
                            open(table).log().snapshot().fileBatches().stream()
                                .mapToLong(
                                    files ->
                                        Sums.of(files.column("path"))
                                            + Sums.of(files.column("size")))
                                .sum()),
                    kernel("files")),
                query(
                    "plan",
                    5,
                    "million",
                    returning(
                        "Silt",
                        table ->
                            open(table).log().snapshot().files("id = " + ID).stream()
                                .mapToLong(file -> file.path().charAt(0) + file.size())
                                .sum()),
                    kernel("files", "id", ID)),
                write(
                    "appends",
                    10,
                    "empty",
                    false,
                    writing("Silt", Workloads::appends),
                    writing(
                        "Kernel", table -> peers.apply("kernel").ask("append", table.toString()))),
                query(
                    "scan",
                    3,
                    "lineitem",
                    returning("Silt", table -> Sums.of(open(table).scan())),
                    sparkScan(""),
                    kernel("sum"),
                    returning(
                        "DuckDB",
                        table ->
                            duck(
                                Sums.sql(open(table).schema(), "(@ - DATE '1970-01-01')")
                                    .replace("[", "list_sum([")
                                    .replace("]", "])"),
                                table))),
                query(
                    "rows",
                    2,
                    "lineitem",
                    returning("Silt", Workloads::rows),
                    sparkRows,
                    kernel("sum")),
                query(
                    "records",
                    2,
                    "lineitem",
                    returning("Silt", Workloads::records),
                    sparkRows,
                    kernel("sum")),
                query(
                    "q6",
                    4,
                    "lineitem",
                    returning("Silt", Workloads::q6),
                    returning("Spark", table -> first(spark(q6, table))),
                    returning("DuckDB", table -> duck(q6, table))),
                query(
                    "lookup",
                    10,
                    "lineitem",
                    returning(
                        "Silt", table -> Sums.of(open(table).scan().where("orderkey = " + ORDER))),
                    sparkScan(" WHERE orderkey = " + ORDER),
                    kernel("sum", "orderkey", ORDER))));
    all.add(
        copy(
            "copy",
            4,
            "lineitem",
            new Run(
                "DuckDB",
                table ->
                    duck(
                        "COPY (SELECT * FROM @) TO '"
                            + table
                            + "' (FORMAT parquet, COMPRESSION snappy, PER_THREAD_OUTPUT)",
                        data.get("lineitem")),
                (table, result) -> checksum("parquet.`" + table + "`"))));
    for (boolean vectors : List.of(false, true)) {
      all.addAll(
          edits(
              vectors ? "-dv" : "",
              vectors ? List.of(10, 10, 6) : List.of(5, 4, 15),
              "lineitem",
              vectors,
              "t.orderkey = s.orderkey AND t.linenumber = s.linenumber",
              "partkey",
              "quantity"));
    }
    all.add(
        write(
            "optimize",
            8,
            "small",
            false,
            writing("Silt", table -> open(table).optimize().execute()),
            sparkWrite("OPTIMIZE @")));
    all.add(
        write(
            "zorder",
            4,
            "lineitem",
            false,
            writing(
                "Silt", table -> open(table).optimize().zOrderBy("partkey", "shipdate").execute()),
            sparkWrite("OPTIMIZE @ ZORDER BY (partkey, shipdate)")));
    all.add(
        write(
            "vacuum",
            20,
            "replaced",
            false,
            new Run(
                "Silt",
                table -> open(table).vacuum().retain(Duration.ZERO).allowShortRetention().execute(),
                (table, result) -> remains(table)),
            new Run(
                "Spark",
                table -> spark("VACUUM @ RETAIN 0 HOURS", table),
                (table, result) -> remains(table))));
    return all;
  }

  /** The same operations on tables of other shapes. */
  List<Workload> shapes() {
    List<Workload> all = new ArrayList<>();
    for (String shape :
        Stream.concat(Datasets.SHAPES.keySet().stream(), Stream.of("commits")).toList()) {
      all.add(
          query(
              "scan-" + shape,
              2,
              shape,
              returning("Silt", table -> Sums.of(open(table).scan())),
              sparkScan(""),
              kernel("sum")));
      all.add(copy("copy-" + shape, 2, shape));
      all.addAll(
          edits("-" + shape, List.of(2, 2, 2), shape, false, "t.id = s.id", "amount", "amount"));
    }
    return all;
  }

  private Workload copy(String name, double target, String source, Run... more) {
    Run silt =
        writing(
            "Silt",
            table ->
                DeltaTable.create(table.toString(), TWO_THREADS)
                    .property(TableProperty.CODEC.key(), codec)
                    .partitionBy(
                        source.equals("partitions") ? new String[] {"part"} : new String[0])
                    .rows(open(data.get(source)).scan())
                    .execute());
    Run spark =
        writing(
            "Spark",
            table ->
                spark(
                    "CREATE TABLE @ USING delta "
                        + (source.equals("partitions") ? "PARTITIONED BY (part)" : "")
                        + " AS SELECT * FROM "
                        + Peer.table(data.get(source)),
                    table));
    return write(
        name,
        target,
        "",
        false,
        Stream.concat(Stream.of(silt, spark), Stream.of(more)).toArray(Run[]::new));
  }

  /** MERGE, DELETE and UPDATE of 1 % of the rows. */
  private List<Workload> edits(
      String suffix,
      List<Integer> targets,
      String start,
      boolean vectors,
      String key,
      String chooser,
      String column) {
    String some = chooser + " % 100 = 0";
    Supplier<Path> changes = () -> data.get(start + "-changes");
    return List.of(
        write(
            "merge" + suffix,
            targets.get(0),
            start,
            vectors,
            writing(
                "Silt",
                table ->
                    open(table)
                        .merge(open(changes.get()).scan(), key)
                        .whenMatched()
                        .updateAll()
                        .whenNotMatched()
                        .insertAll()
                        .execute()),
            writing(
                "Spark",
                table ->
                    spark(
                        "MERGE INTO @ t USING "
                            + Peer.table(changes.get())
                            + " s ON "
                            + key
                            + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
                        table))),
        write(
            "delete" + suffix,
            targets.get(1),
            start,
            vectors,
            writing("Silt", table -> open(table).delete().where(some).execute()),
            sparkWrite("DELETE FROM @ WHERE " + some)),
        write(
            "update" + suffix,
            targets.get(2),
            start,
            vectors,
            writing(
                "Silt",
                table -> open(table).update().set(column, column + " + 1").where(some).execute()),
            sparkWrite("UPDATE @ SET " + column + " = " + column + " + 1 WHERE " + some)));
  }

  private static Workload query(String name, double target, String start, Run... runs) {
    return new Workload(name, target, start, false, false, List.of(runs));
  }

  private static Workload write(
      String name, double target, String start, boolean vectors, Run... runs) {
    return new Workload(name, target, start, true, vectors, List.of(runs));
  }

  private static Run returning(String engine, Function<Path, Object> timed) {
    return new Run(engine, timed, (table, result) -> result);
  }

  /** The answer to a write is Spark's checksum of the table. */
  private Run writing(String engine, Function<Path, Object> timed) {
    return new Run(engine, timed, (table, result) -> checksum(Peer.table(table)));
  }

  private Object checksum(String table) {
    return peers
        .apply("spark")
        .sql(
            "SELECT count(*), sum(CAST(xxhash64(to_json(struct(*))) AS DECIMAL(38,0))) FROM "
                + table);
  }

  private Run sparkWrite(String sql) {
    return writing("Spark", table -> spark(sql, table));
  }

  /** Spark is timed without the sums, which would only slow it. */
  private Run sparkScan(String where) {
    return new Run(
        "Spark",
        table -> peers.apply("spark").ask("scan", "SELECT * FROM " + Peer.table(table) + where),
        (table, result) ->
            ((List<?>)
                    spark(
                            Sums.sql(open(table).schema(), "unix_date(@)")
                                    .replaceAll("[\\[\\]]", "")
                                + where,
                            table)
                        .get(0))
                .stream().mapToLong(Sums::of).sum());
  }

  private List<?> spark(String sql, Path table) {
    return peers.apply("spark").sql(sql.replace("@", Peer.table(table)));
  }

  private Run kernel(String verb, String... equality) {
    return returning(
        "Kernel",
        table ->
            first(
                peers
                    .apply("kernel")
                    .ask(
                        Stream.concat(Stream.of(verb, table.toString()), Stream.of(equality))
                            .toArray(String[]::new))));
  }

  private Object duck(String sql, Path table) {
    List<?> rows = peers.apply("duckdb").sql(sql.replace("@", "'" + table + "/*.parquet'"));
    return rows.isEmpty() ? rows : first(rows);
  }

  private static Object first(List<?> rows) {
    return ((List<?>) rows.get(0)).get(0);
  }

  /** What a VACUUM has left. */
  private static String remains(Path table) {
    return open(table).scan().toList()
        + " in "
        + Failures.io("list", table.toString(), () -> new LocalStorage().list(table.toString(), ""))
            .stream()
            .filter(file -> file.name().endsWith(".parquet"))
            .count();
  }

  private static Object coldRead(Path table) {
    return Failures.io(
        "read",
        table.toString(),
        () ->
            new String(
                new ProcessBuilder(
                        Peer.JAVA,
                        "-cp",
                        System.getProperty("java.class.path"),
                        ColdRead.class.getName(),
                        table.toString())
                    .start()
                    .getInputStream()
                    .readAllBytes(),
                UTF_8));
  }

  private static Object coldKernel(Path table) {
    try (Peer kernel = new Peer("kernel")) {
      return kernel.ask("read", table.toString(), "13").size();
    }
  }

  private static Object appends(Path table) {
    record Id(long id) {}
    DeltaTable target = open(table);
    List<Id> ids = LongStream.range(0, 100).mapToObj(Id::new).toList();
    IntStream.range(0, 100).forEach(commit -> target.append(Rows.of(Id.class, ids)).execute());
    return target;
  }

  private static Object rows(Path table) {
    try (Stream<Row> rows = open(table).scan().rows()) {
      return rows.mapToLong(
              row -> {
                long sum = 0;
                for (int column = 0; column < row.size(); column++) {
                  sum += Sums.of(row.get(column));
                }
                return sum;
              })
          .sum();
    }
  }

  private static Object records(Path table) {
    try (Stream<Lineitem> items = open(table).scan().as(Lineitem.class)) {
      return items
          .mapToLong(
              item ->
                  item.orderkey()
                      + item.partkey()
                      + item.suppkey()
                      + item.linenumber()
                      + Sums.of(item.quantity())
                      + Sums.of(item.extendedprice())
                      + Sums.of(item.discount())
                      + Sums.of(item.tax())
                      + Sums.of(item.returnflag())
                      + Sums.of(item.linestatus())
                      + Sums.of(item.shipdate())
                      + Sums.of(item.commitdate())
                      + Sums.of(item.receiptdate())
                      + Sums.of(item.shipinstruct())
                      + Sums.of(item.shipmode())
                      + Sums.of(item.comment()))
          .sum();
    }
  }

  private static Object q6(Path table) {
    try (Stream<Batch> batches =
        open(table).scan().where(Q6).select("extendedprice", "discount").batches()) {
      return BigDecimal.valueOf(
          batches
              .mapToLong(
                  batch ->
                      IntStream.range(0, batch.size())
                          .mapToLong(
                              row -> batch.column(0).getLong(row) * batch.column(1).getLong(row))
                          .sum())
              .sum(),
          4);
    }
  }
}
