package dev.silt.peers;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.function.BiConsumer;
import java.util.stream.StreamSupport;

/** A row of TPC-H's lineitem, and the tables that the benchmark makes of such rows. */
record Lineitem(
    long orderkey,
    long partkey,
    long suppkey,
    int linenumber,
    BigDecimal quantity,
    BigDecimal extendedprice,
    BigDecimal discount,
    BigDecimal tax,
    String returnflag,
    String linestatus,
    LocalDate shipdate,
    LocalDate commitdate,
    LocalDate receiptdate,
    String shipinstruct,
    String shipmode,
    String comment) {

  private static final String SCHEMA =
      "orderkey BIGINT, partkey BIGINT, suppkey BIGINT, linenumber INT, quantity DECIMAL(12,2), extendedprice DECIMAL(12,2),"
          + " discount DECIMAL(12,2), tax DECIMAL(12,2), returnflag STRING, linestatus STRING, shipdate DATE, commitdate DATE, receiptdate DATE, shipinstruct STRING, shipmode STRING, comment STRING";

  private static Lineitem of(LineItem item) {
    return new Lineitem(
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        item.getLineNumber(),
        BigDecimal.valueOf(item.getQuantity()),
        BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
        BigDecimal.valueOf(item.getDiscountPercent(), 2),
        BigDecimal.valueOf(item.getTaxPercent(), 2),
        item.getReturnFlag(),
        item.getStatus(),
        LocalDate.ofEpochDay(item.getShipDate()),
        LocalDate.ofEpochDay(item.getCommitDate()),
        LocalDate.ofEpochDay(item.getReceiptDate()),
        item.getShipInstructions(),
        item.getShipMode(),
        item.getComment());
  }

  /**
   * Has Spark write, unless they are there: {@code lineitem} in 8 files, {@code small} in 1,000,
   * and {@code changes} with 1 % of the rows changed and as many new ones.
   */
  static void prepare(Path data, double scale, Peer spark) {
    if (DeltaTable.exists(data.resolve("changes").toString())) {
      return;
    }
    Path generated = data.resolve("generated");
    DeltaTable.create(generated)
        .orReplace()
        .schema(SCHEMA)
        .rows(
            Rows.of(
                Lineitem.class,
                StreamSupport.stream(new LineItemGenerator(scale, 1, 1).spliterator(), false)
                    .map(Lineitem::of)))
        .execute();
    BiConsumer<String, String> create =
        (name, query) ->
            spark.sql(
                "CREATE OR REPLACE TABLE "
                    + Peer.table(data.resolve(name))
                    + " USING delta AS "
                    + query.replace("@", Peer.table(generated)));
    create.accept(
        "lineitem",
        "SELECT /*+ REPARTITION_BY_RANGE(8, orderkey) */ * FROM @ SORT BY orderkey, linenumber");
    create.accept(
        "small",
        "SELECT /*+ REPARTITION_BY_RANGE(1000, orderkey) */ * FROM @ SORT BY orderkey, linenumber");
    String rest =
        "extendedprice, discount, tax, returnflag, linestatus, shipdate, commitdate, receiptdate, shipinstruct, shipmode, comment";
    create.accept(
        "changes",
        "SELECT orderkey, partkey, suppkey, linenumber, CAST(quantity + 1 AS DECIMAL(12,2)) AS quantity, "
            + rest
            + " FROM @ WHERE partkey % 100 = 0"
            + " UNION ALL SELECT orderkey, partkey, suppkey, linenumber + 10, quantity, "
            + rest
            + " FROM @ WHERE partkey % 100 = 1");
  }
}
