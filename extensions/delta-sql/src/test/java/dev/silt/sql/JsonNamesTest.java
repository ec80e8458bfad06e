package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.sql.Ddl;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Keys at any depth match and are renamed as a CSV file's columns are. */
class JsonNamesTest extends TextFixture {
  private void json(String name, String text) throws IOException {
    write("in/" + name + ".json", text.replace('\'', '"'));
  }

  @Test
  void newFieldsGetLegalNamesAndOtherSpellingsFillThem() throws IOException {
    json("a", "{'Ship To':{'Post Code':'a','line items':[{'Price (EUR)':1}]}}");
    json("b", "{'shipto':{'post_code':'b','LineItems':[{'price eur':2.5}]}}");
    load();
    json("c", "{'ship to':{'PostCode':'c','line items':[{'Price (EUR)':3,'on sale':true}]}}");
    refused(COPY, "on sale", "mergeSchema");
    load();
    assertThat(table("t").schema())
        .isEqualTo(
            Ddl.columns(
                "Ship_To STRUCT<Post_Code: STRING, line_items: ARRAY<STRUCT<Price_EUR: DOUBLE, on_sale: BOOLEAN>>>"));
    assertThat(run("SELECT ship_to.* FROM t"))
        .isEqualTo("[a,[[1.0,null]]] [b,[[2.5,null]]] [c,[[3.0,true]]]");
  }

  @Test
  void theKeysOfAMapAndOfAVariantAreValuesAndStay() throws IOException {
    json("a", "{'m':{'New York':{'zip code':1}},'v':{'a b':1},'s':{'a b':1}}");
    run("CREATE TABLE t (m MAP<STRING, STRUCT<zip_code: INT>>, v VARIANT, s STRING);" + COPY);
    assertThat(sql.execute("SELECT m['New York'].zip_code AS z, v, s FROM t").toList())
        .hasToString("[{z=1, v={\"a b\":1}, s={\"a b\":1}}]");
  }

  @Test
  void namesThatOneRecordHasSideBySideStayApart() throws IOException {
    run("CREATE TABLE t (id BIGINT)");
    json("a", "{'_id':'x','id':1,'s':{'_id':'y','id':2}}");
    load();
    assertThat(run("SELECT _id, id, s._id, s.id FROM t")).isEqualTo("[x,1,y,2]");
    write("b.csv", "_id,id\n5,6");
    assertThat(run("SELECT _id, id FROM read_files('${root}/b.csv')")).isEqualTo("[5,6]");
  }

  @Test
  void twoKeysForOneFieldAreRefused() throws IOException {
    json("a", "{'s':{'a b':1,'a_b':2}}");
    refused(
        "CREATE TABLE t (s STRUCT<a_b: INT>);" + COPY + "COPY_OPTIONS (mergeSchema = true)",
        "line 1",
        "Two keys");
  }
}
