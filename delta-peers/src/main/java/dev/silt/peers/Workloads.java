package dev.silt.peers;

import static java.util.stream.Collectors.joining;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.internal.table.TableProperty;
import dev.silt.log.SiltConfig;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the benchmark runs. */
final class Workloads {
  static final SiltConfig TWO_THREADS = SiltConfig.defaults().withParallelism(2);

  private static final String Q6 =
      "shipdate >= DATE '1994-01-01' AND shipdate < DATE '1995-01-01' AND discount BETWEEN 0.05 AND 0.07 AND quantity < 24";
  private static final String KEY = "t.orderkey = s.orderkey AND t.linenumber = s.linenumber";
  private static final String ONE_PERCENT = "partkey % 100 = 0";
  private static final String ONE_ORDER = "orderkey = 30023";

  private Workloads() {}

  static DeltaTable open(Path table) {
    return DeltaTable.open(table.toString(), TWO_THREADS);
  }

  static List<Workload> all(Path data, String codec) {
    Path lineitem = data.resolve("lineitem");
    Path changes = data.resolve("changes");
    String sums =
        open(lineitem).schema().fields().stream()
            .map(Workloads::sumOf)
            .collect(joining(", ", "SELECT ", " FROM @"));
    String q6 = "SELECT sum(extendedprice * discount) FROM @ WHERE " + Q6;
    List<Workload> all =
        new ArrayList<>(
            List.of(
                new Workload(
                    "scan",
                    3,
                    "lineitem",
                    false,
                    table -> sums(open(table).scan()),
                    "SELECT * FROM @",
                    sums),
                new Workload("q6", 4, "lineitem", false, Workloads::q6, q6, q6),
                new Workload(
                    "lookup",
                    10,
                    "lineitem",
                    false,
                    table -> sums(open(table).scan().where(ONE_ORDER)),
                    "SELECT * FROM @ WHERE " + ONE_ORDER,
                    sums + " WHERE " + ONE_ORDER),
                new Workload(
                    "copy",
                    4,
                    "",
                    false,
                    write(
                        table ->
                            DeltaTable.create(table.toString(), TWO_THREADS)
                                .property(TableProperty.CODEC.key(), codec)
                                .rows(open(lineitem).scan())
                                .execute()),
                    "CREATE TABLE @ USING delta AS SELECT * FROM " + Peer.table(lineitem),
                    "")));
    for (boolean vectors : List.of(false, true)) {
      String suffix = vectors ? "-dv" : "";
      all.add(
          new Workload(
              "merge" + suffix,
              vectors ? 10 : 5,
              "lineitem",
              vectors,
              write(
                  table ->
                      open(table)
                          .merge(open(changes).scan(), KEY)
                          .whenMatched()
                          .updateAll()
                          .whenNotMatched()
                          .insertAll()
                          .execute()),
              "MERGE INTO @ t USING "
                  + Peer.table(changes)
                  + " s ON "
                  + KEY
                  + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
              ""));
      all.add(
          new Workload(
              "delete" + suffix,
              vectors ? 10 : 4,
              "lineitem",
              vectors,
              write(table -> open(table).delete().where(ONE_PERCENT).execute()),
              "DELETE FROM @ WHERE " + ONE_PERCENT,
              ""));
      all.add(
          new Workload(
              "update" + suffix,
              vectors ? 6 : 15,
              "lineitem",
              vectors,
              write(
                  table ->
                      open(table)
                          .update()
                          .set("quantity", "quantity + 1")
                          .where(ONE_PERCENT)
                          .execute()),
              "UPDATE @ SET quantity = quantity + 1 WHERE " + ONE_PERCENT,
              ""));
    }
    all.add(
        new Workload(
            "optimize",
            8,
            "small",
            false,
            write(table -> open(table).optimize().execute()),
            "OPTIMIZE @",
            ""));
    all.add(
        new Workload(
            "zorder",
            4,
            "lineitem",
            false,
            write(table -> open(table).optimize().zOrderBy("partkey", "shipdate").execute()),
            "OPTIMIZE @ ZORDER BY (partkey, shipdate)",
            ""));
    return all;
  }

  private static Function<Path, List<?>> write(Consumer<Path> operation) {
    return table -> {
      operation.accept(table);
      return List.of();
    };
  }

  /** The SQL for what {@link #sums} adds up in a column. */
  private static String sumOf(Field column) {
    String name = column.name();
    if (column.type() == Primitive.STRING) {
      return "sum(octet_length(%s) + ascii(%s))".formatted(name, name);
    }
    return (column.type() == Primitive.DATE
            ? "sum(unix_date(%s))"
            : "sum(bigint(%s" + (column.type() instanceof DecimalType ? " * 100))" : "))"))
        .formatted(name);
  }

  /** Touches every value: numbers are added up, and of a string its length and first byte. */
  private static List<?> sums(Rows rows) {
    long[] sums = new long[16];
    try (Stream<Batch> batches = rows.batches()) {
      batches.forEach(
          batch -> Arrays.setAll(sums, column -> sums[column] + sum(batch.column(column))));
    }
    return Arrays.stream(sums).boxed().toList();
  }

  private static long sum(Vector column) {
    long sum = 0;
    if (column instanceof BytesVector strings) {
      for (int row = 0; row < column.size(); row++) {
        sum += strings.length(row) + strings.data()[strings.start(row)];
      }
    } else {
      long[] values = ((LongVector) column).values();
      for (int row = 0; row < column.size(); row++) {
        sum += values[row];
      }
    }
    return sum;
  }

  private static List<?> q6(Path table) {
    try (Stream<Batch> batches =
        open(table).scan().where(Q6).select("extendedprice", "discount").batches()) {
      return List.of(
          BigDecimal.valueOf(
              batches
                  .mapToLong(
                      batch ->
                          IntStream.range(0, batch.size())
                              .mapToLong(
                                  row ->
                                      batch.column(0).getLong(row) * batch.column(1).getLong(row))
                              .sum())
                  .sum(),
              4));
    }
  }
}
