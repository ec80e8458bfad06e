package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.ConstraintViolationException;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Lengths;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.sql.SqlText;
import dev.silt.log.Operation;
import dev.silt.log.Transaction;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CHAR and VARCHAR in tables as Spark and Silt 0.1 stored them. */
class LengthsTest extends TableFixture {
  /** One file for each value, none of them with spaces. */
  private DeltaTable unpadded() {
    DeltaTable table =
        DeltaTable.create(folder)
            .schema("c STRING, s STRUCT<c: STRING>, p STRING, n INT")
            .partitionBy("p")
            .execute();
    for (String text : List.of("a", "abc", "é")) {
      table
          .append(Rows.ofMaps(List.of(Map.of("c", text, "s", Map.of("c", text), "p", text))))
          .execute();
    }
    Transaction change = table.log().begin();
    change.setMetadata(
        change
            .metadata()
            .withSchema(Ddl.columns("c CHAR(3), s STRUCT<c: CHAR(3)>, p CHAR(3), n INT")));
    change.commit(new Operation("CHANGE COLUMN"));
    return table;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          @ = 'a'                         | 1
          @ = 'é  '                       | 1
          @ IN ('a', 'abc')               | 2
          @ <> 'a'                        | 2
          @ >= 'a  '                      | 3
          @ LIKE 'a %'                    | 1
          length(@) = 3                   | 3
          CAST(@ AS STRING) = 'a'         | 0
          CAST(@ AS STRING) = 'a  '       | 1
          CAST(@ AS STRING) > 'a'         | 3
          """)
  void aCharThatWasStoredWithoutSpacesIsReadAndFoundWithThem(String condition, long rows) {
    DeltaTable table = unpadded();
    for (String column : List.of("c", "s.c", "p")) {
      assertThat(table.scan().where(condition.replace("@", column)).toList())
          .as(column)
          .hasSize((int) rows);
    }
  }

  @Test
  void aConstantOfFullLengthStillSkipsFiles() {
    DeltaTable table = unpadded();
    assertThat(table.log().snapshot().files(condition(table, "c = 'abc'"), true)).hasSize(1);
    assertThat(table.log().snapshot().files(condition(table, "p = 'a'"), true)).hasSize(1);
  }

  private static Expr condition(DeltaTable table, String sql) {
    return table.log().snapshot().layout().condition(SqlText.of(sql));
  }

  @Test
  void writesFindTheRowsThatWereStoredWithoutSpaces() {
    DeltaTable table = unpadded();
    table
        .merge(rows("k STRING", "a"), "t.c = s.k")
        .whenMatched()
        .update(Map.of("n", "1"))
        .whenNotMatched()
        .insert(Map.of("c", "s.k"))
        .execute();
    table.overwrite(rows("p STRING, n INT", "é", 2)).dynamicPartitions().execute();
    assertThat(text(table)).isEqualTo("[a  ,[a  ],a  ,1] [abc,[abc],abc,null] [null,null,é  ,2]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"enableChangeDataFeed", "enableDeletionVectors", "enableRowTracking"})
  void aCharLosesItsSpacesWithItsType(String feature) {
    String schema = "c CHAR(3), m MAP<CHAR(2), STRUCT<x: CHAR(2), y: CHAR(2)>>, p CHAR(2)";
    DeltaTable table =
        define(schema, feature, "true", "columnMapping.mode", "name")
            .partitionBy("p")
            .rows(
                rows(schema, "a", Map.of("k", Map.of("x", "x", "y", "y")), "p", "abc", null, null))
            .execute();
    table.alter().addConstraint("known", "c IN ('a', 'abc')").execute();
    table
        .alter()
        .widenColumn("c", "STRING")
        .widenColumn("p", "VARCHAR(2)")
        .widenColumn("m.value.x", "STRING")
        .renameColumn("m.value.x", "z")
        .execute();
    assertThat(text(table)).isEqualTo("[a,[[k ,[x,y ]]],p] [abc,null,null]");
    assertThat(table.upsert(rows("c STRING", "a"), "c").mergeSchema().execute().rowsInserted())
        .isZero();
  }

  @Test
  void aCharStaysIfAConstraintNeedsItsSpaces() {
    DeltaTable table = unpadded();
    table.alter().addConstraint("full", "length(c) = 3").execute();
    assertRefused(
        table.alter().widenColumn("c", "STRING")::execute,
        ConstraintViolationException.class,
        "constraint full");
  }

  @Test
  void keysThatPaddingMakesEqualAndDefaultsThatAreTooLongAreRefused() {
    String schema = "l ARRAY<MAP<CHAR(2), INT>>, c CHAR(3)";
    DeltaTable table = define(schema).execute();
    assertRefused(
        table.append(rows(schema, List.of(Map.of("k", 1, "k ", 2)), "c"))::execute,
        ConstraintViolationException.class,
        "keys of l.element differ");
    assertRefused(
        table.alter().setDefault("c", "'toolong'")::execute,
        InvalidExpressionException.class,
        "length limit of 3");
  }

  @Test
  void lengthsOnAStructsOwnFieldsAreLimitsAndMoveToItsColumn() {
    DeltaTable table =
        DeltaTable.create(folder)
            .schema(StructType.of(new Field("s", Ddl.columns("c CHAR(2), v VARCHAR(2)"))))
            .execute();
    table.append(Rows.ofMaps(List.of(Map.of("s", Map.of("c", "a"))))).execute();
    Rows tooLong = Rows.ofMaps(List.of(Map.of("s", Map.of("v", "abc"))));
    assertThatThrownBy(() -> table.append(tooLong).execute())
        .isInstanceOf(ConstraintViolationException.class);

    table.alter().widenColumn("s.v", "VARCHAR(3)").execute();
    table.append(tooLong).execute();
    assertThat(text(table)).isEqualTo("[[a,null]] [[null,abc]]");
    assertThat(table.schema()).isEqualTo(Ddl.columns("s STRUCT<c: VARCHAR(2), v: VARCHAR(3)>"));
  }

  @Test
  void sparkDeclaresOddNamesWithoutBackticks() {
    Field column =
        Ddl.columns("s STRUCT<`in`: STRING, `a b`: DECIMAL(5,2), `c,d`: MAP<STRING, STRING>>")
            .field(0)
            .withMetadata(
                Lengths.DECLARED_TYPE,
                "struct<in:char(1),a b:decimal(5,2),c,d:map<string,varchar(2)>,gone:char(3)>");
    assertThat(Lengths.of(column).spell(column.type()))
        .isEqualTo("struct<in:char(1),`a b`:decimal(5,2),`c,d`:map<string,varchar(2)>>");
  }
}
