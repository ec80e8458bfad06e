package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.parquet.Codec;
import dev.silt.internal.parquet.ParquetWriter;
import dev.silt.internal.read.Source;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileOutput;
import dev.silt.log.SiltConfig;
import dev.silt.storage.LocalStorage;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Names in Parquet files match and are renamed as those in CSV are. */
class ParquetNamesTest extends SqlFixture {
  private static final String COPY = "COPY INTO t FROM '${root}/in'; SELECT * FROM t";

  private void parquet(String name, String query) throws IOException {
    Source rows = sql.execute(query).open();
    FileOutput file = new LocalStorage().create(root + "/in/" + name);
    Workers workers = new Workers(1);
    try (ParquetWriter writer =
        new ParquetWriter(
            () -> file, rows.schema(), new ParquetWriter.Options(Codec.ZSTD, Map.of(), workers))) {
      writer.write(Columns.of(rows.collect(workers)));
      writer.finish();
    }
  }

  @Test
  void aNewTableGetsLegalNamesAtAnyDepth() throws IOException {
    parquet(
        "a.parquet",
        """
        SELECT 1 AS `Order ID`, named_struct('Zip Code', 'z') AS `Ship To`,
          array(named_struct('Price (EUR)', 2)) AS items, map('a b', named_struct('x y', 3)) AS tags""");
    CopyInto.creating(sql.location("t"), root + "/in", SiltConfig.defaults()).execute();
    assertThat(table("t").schema())
        .isEqualTo(
            Ddl.columns(
                "Order_ID INT, Ship_To STRUCT<Zip_Code: STRING>, items ARRAY<STRUCT<Price_EUR: INT>>, tags MAP<STRING, STRUCT<x_y: INT>>"));
    assertThat(run("SELECT Order_ID, Ship_To.Zip_Code, items[0].Price_EUR, tags['a b'].x_y FROM t"))
        .isEqualTo("[1,z,2,3]");
  }

  @Test
  void filesThatSpellAColumnDifferentlyFillOne() throws IOException {
    parquet("a.parquet", "SELECT 1 AS `Order ID`, named_struct('Zip Code', 'y') AS ship");
    parquet("b.parquet", "SELECT 2L AS orderId, named_struct('zip_code', 'z') AS ship");
    assertThat(run("CREATE TABLE t (order_id BIGINT, ship STRUCT<zipCode: STRING>);" + COPY))
        .isEqualTo("[1,[y]] [2,[z]]");
    parquet("c.parquet", "SELECT 3 AS `Order ID`, 4 AS order_id");
    refused(COPY, "two columns", "order_id");
  }

  @Test
  void aTableThatHasTheSpacesKeepsThem() throws IOException {
    parquet("a.parquet", "SELECT 1 AS `a b`, 2 AS a_b");
    assertThat(
            run(
                "CREATE TABLE t (a_b INT, `a b` INT) TBLPROPERTIES (delta.columnMapping.mode = 'name');"
                    + COPY))
        .isEqualTo("[2,1]");
  }

  @Test
  void namesThatOneFileHasSideBySideStayApart() throws IOException {
    parquet("a.parquet", "SELECT 1 AS `a b`, array(named_struct('e f', 2, 'e_f', 3)) AS s");
    parquet("b.parquet", "SELECT 4 AS a_b");
    CopyInto.creating(sql.location("t"), root + "/in", SiltConfig.defaults()).execute();
    parquet("c.parquet", "SELECT 5 AS a_b, array(named_struct('e f', 6)) AS s");
    assertThat(run(COPY + "; SELECT a_b, s[0].e_x20f, s[0].e_f FROM t"))
        .isEqualTo("[1,2,3] [4,null,null] [5,6,null]");
  }

  @Test
  void whatTheTableRefusesNamesItsFile() throws IOException {
    parquet("a.parquet", "SELECT 1D AS n");
    parquet("b.parquet", "SELECT 2.5D AS n");
    parquet("c.parquet", "SELECT 3D AS n");
    refused("CREATE TABLE t (n INT);" + COPY, "b.parquet", "2.5");
    run("CREATE OR REPLACE TABLE t (n DOUBLE); ALTER TABLE t ADD CONSTRAINT small CHECK (n < 3)");
    refused(COPY, "c.parquet", "small");
    parquet("d.parquet", "SELECT 1D AS n, 2 AS more");
    refused(COPY, "d.parquet", "`more`", "the option mergeSchema in COPY INTO", "--merge-schema");
  }
}
