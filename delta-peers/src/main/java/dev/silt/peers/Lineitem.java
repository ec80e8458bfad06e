package dev.silt.peers;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.stream.StreamSupport;

/** A row of TPC-H's lineitem. */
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

  static final String SCHEMA =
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

  static void generate(Path table, double scale) {
    DeltaTable.create(table)
        .schema(SCHEMA)
        .rows(
            Rows.of(
                Lineitem.class,
                StreamSupport.stream(new LineItemGenerator(scale, 1, 1).spliterator(), false)
                    .map(Lineitem::of)))
        .execute();
  }
}
