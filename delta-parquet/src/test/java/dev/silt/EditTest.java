package dev.silt;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.errors.AmbiguousMergeException;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.log.Commit;
import dev.silt.log.SiltConfig;
import dev.silt.vector.Batch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DELETE, UPDATE and MERGE, by rewriting files and by deletion vectors, in memory and spilled. */
@ParameterizedClass
@CsvSource({"false, 100000000", "true, 100000000", "false, 1", "true, 1"})
class EditTest extends TableFixture {
  private static final String SCHEMA = "id INT, name STRING";

  @Parameter(0)
  String vectors;

  @Parameter(1)
  long budget;

  private DeltaTable table(Object... values) {
    define(SCHEMA, "enableDeletionVectors", vectors).rows(rows(SCHEMA, values)).execute();
    return DeltaTable.open(folder.toString(), SiltConfig.defaults().withMemoryBudget(budget));
  }

  @Test
  void deleteKeepsRowsWhoseConditionIsNull() {
    DeltaTable table = table(1, "a", 2, "b", null, "c");
    assertThat(table.delete().where("id = 1").execute().rowsDeleted()).isEqualTo(1);
    assertThat(text(table)).isEqualTo("[2,b] [null,c]");
    assertThat(table.delete().where("id = 1").execute()).isEqualTo(new DeleteResult(1, 0, 0, 0));
    Commit commit = table.history(1).get(0);
    assertThat(commit.parameters()).containsEntry("predicate", "[\"id = 1\"]");
    assertThat(commit.metrics())
        .containsEntry("numDeletedRows", "1")
        .containsEntry("numCopiedRows", vectors.equals("true") ? "0" : "2");
    assertThat(table.delete().where("name > ''").execute()).isEqualTo(new DeleteResult(2, 2, 0, 1));
  }

  @Test
  void deletingWholePartitionsReadsNoFile() throws IOException {
    DeltaTable table =
        define(SCHEMA, "enableDeletionVectors", vectors)
            .partitionBy("name")
            .rows(rows(SCHEMA, 1, "a", 2, "a", 3, "b"))
            .execute();
    Files.writeString(folder.resolve(storedFiles().get(0)), "unreadable");
    assertThat(table.delete().where("upper(name) = 'A'").execute().rowsDeleted()).isEqualTo(2);
    assertThat(text(table)).isEqualTo("[3,b]");
    assertRefused(
        () -> table.delete().where("CAST(name AS INT) = 1").execute(),
        InvalidValueException.class,
        "'b'");
  }

  @Test
  void positionsCountFromTheFilesFirstRow() {
    DeltaTable table =
        define("id BIGINT, name STRING", "enableDeletionVectors", vectors)
            .rows(
                Rows.of(
                    Item.class, LongStream.range(0, 1_150_000).mapToObj(id -> new Item(id, "x"))))
            .execute();
    table.delete().where("id IN (1100000, 1100002)").execute();
    table.update().set("name", "'y'").where("id = 1100003").execute();
    assertThat(text(table.scan().where("id BETWEEN 1099999 AND 1100004")))
        .isEqualTo("[1099999,x] [1100001,x] [1100003,y] [1100004,x]");
    assertThat(table.scan().where("name = 'x'").count()).isEqualTo(1_149_997);
  }

  @Test
  void updateSeesOldValuesMovesPartitionsAndKeepsOtherFields() {
    String schema = "a INT, b INT, part STRING, s STRUCT<x: INT, y: INT, z: INT>";
    DeltaTable table =
        define(schema, "enableDeletionVectors", vectors)
            .partitionBy("part")
            .rows(rows(schema, 1, 2, "p", Map.of("x", 1, "y", 2, "z", 3), 5, 6, "p", null))
            .execute();
    table
        .update()
        .set("a", "b")
        .set("b", "a * 1.5")
        .set("s.x", "s.y")
        .set("s.y", "s.x")
        .set("part", "?", "q")
        .where("a = 1")
        .execute();
    assertThat(text(table)).isEqualTo("[2,1,q,[2,1,3]] [5,6,p,null]");
    assertRefused(
        () -> table.update().set("a", "a * 1000000000").execute(),
        InvalidValueException.class,
        "does not fit INT");
    assertRefused(
        () -> table.update().set("s", "NULL").set("s.x", "1").execute(),
        InvalidExpressionException.class,
        "assigned twice");
    assertRefused(
        () -> table.update().set("prt", "'x'").execute(),
        InvalidExpressionException.class,
        "Did you mean `part`?");
  }

  @Test
  void eachRowGetsTheFirstClauseThatAcceptsIt() {
    DeltaTable table =
        table(
            1, "delete", 2, "update", 3, "keep", 4, "stale", 5, "old", 6, "alone", null, "no key");
    MergeResult result =
        table
            .merge(
                rows(
                    "id BIGINT, op STRING",
                    1,
                    "D",
                    2,
                    "U",
                    3,
                    null,
                    7,
                    "I",
                    8,
                    "X",
                    9,
                    "skip",
                    null,
                    "I"),
                "old.id = new.id")
            .aliases("old", "new")
            .whenMatched("op = ?", "D")
            .delete()
            .whenMatched("new.op IS NOT NULL")
            .update(Map.of("old.name", "concat(name, op)"))
            .whenNotMatched("op = 'I'")
            .insert(Map.of("id", "id"))
            .set("name", "?", "it's new")
            .whenNotMatched("op <> 'skip'")
            .insert(Map.of("id", "-new.id"))
            .whenNotMatchedBySource("name = 'stale'")
            .delete()
            .whenNotMatchedBySource("id = 5")
            .update(Map.of("name", "upper(name)"))
            .execute();
    assertThat(text(table))
        .isEqualTo(
            "[-8,null] [2,updateU] [3,keep] [5,OLD] [6,alone] [7,it's new] [null,it's new] [null,no key]");
    assertThat(List.of(result.rowsUpdated(), result.rowsInserted(), result.rowsDeleted()))
        .containsExactly(2L, 3L, 2L);
    assertThat(table.history(1).get(0).metrics())
        .containsEntry("numSourceRows", "7")
        .containsEntry("numTargetRowsNotMatchedBySourceDeleted", "1")
        .containsKeys(
            "numTargetFilesAdded",
            "numTargetBytesRemoved",
            "numTargetRowsCopied",
            "numTargetChangeFilesAdded",
            "numTargetDeletionVectorsAdded",
            "scanTimeMs");
  }

  @Test
  void anyConditionCanJoin() {
    DeltaTable table = table(1, "a", 5, "b", 9, "c");
    table
        .merge(
            rows("low INT, high INT", 0, 2, 8, 20, 30, 40),
            "t.id BETWEEN s.low AND s.high OR t.name = 'none'")
        .whenMatched()
        .update(Map.of("name", "s.high"))
        .whenNotMatched()
        .insert(Map.of("id", "low"))
        .execute();
    assertThat(text(table)).isEqualTo("[1,2] [30,null] [5,b] [9,20]");
  }

  @Test
  void twoMatchesAreAmbiguousUnlessTheRowIsJustDeleted() {
    DeltaTable table = table(1, "x");
    Rows twice = rows(SCHEMA, 1, "a", 1, "b");
    assertRefused(
        () -> table.merge(twice, "t.id = s.id").whenMatched().updateAll().execute(),
        AmbiguousMergeException.class,
        "id = 1");
    assertRefused(
        () -> table.merge(twice, "t.id = s.id").whenMatched("s.name = 'a'").updateAll().execute(),
        AmbiguousMergeException.class,
        "id = 1");
    assertRefused(
        () -> table.upsert(rows(SCHEMA, 2, "a", 2, "b"), "id").execute(),
        AmbiguousMergeException.class,
        "id = 2");
    assertThat(table.merge(twice, "t.id = s.id").whenNotMatched().insertAll().execute().version())
        .isZero();
    assertThat(table.merge(twice, "t.id = s.id").whenMatched().delete().execute().rowsDeleted())
        .isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {Batch.ROWS + 1, 100_000})
  void aTableMergesWithAnUpdatedCopyOfItself(int count) {
    DeltaTable table =
        define("id BIGINT, name STRING", "enableDeletionVectors", vectors)
            .rows(items(0, count))
            .execute();
    assertThat(
            table
                .upsert(table.scan().withColumn("name", "concat('u', id)"), "id")
                .execute()
                .rowsUpdated())
        .isEqualTo(count);
    assertThat(table.scan().toList(Item.class))
        .hasSize(count)
        .allMatch(item -> item.name().equals("u" + item.id()));
  }

  @Test
  void upsertMatchesNullKeysAndReadsOnlyTheFileWithTheKey() throws IOException {
    DeltaTable table = table(100, "a", 101, "b");
    Path unrelated = folder.resolve(storedFiles().get(0));
    table.append(rows(SCHEMA, 1, "c", null, "d")).execute();
    byte[] content = Files.readAllBytes(unrelated);
    Files.writeString(unrelated, "unreadable");
    table.upsert(rows(SCHEMA, null, "D", 1, "C", 200, "e"), "id").execute();
    Files.write(unrelated, content);
    assertThat(text(table)).isEqualTo("[1,C] [100,a] [101,b] [200,e] [null,D]");
  }

  @Test
  void aKeyFindsItsRowThoughItIsStoredPaddedOrAsNull() {
    DeltaTable table =
        DeltaTable.create(folder)
            .schema("code CHAR(3), part STRING, n INT")
            .partitionBy("part")
            .execute();
    String given = "code STRING, part STRING, n INT";
    table.upsert(rows(given, "ab", "", 1, "abc", "p", 1), "code", "part").execute();
    table.upsert(rows(given, "ab", "", 2), "code", "part").execute();
    assertThat(text(table)).isEqualTo("[ab ,null,2] [abc,p,1]");
    table.update().set("n", "3").where("code IN (?)", List.of("ab")).execute();
    table.delete().where("code <> ?", "ab").execute();
    assertThat(table.scan().where("code BETWEEN 'a' AND 'ab' AND code IN ('ab', NULL)").count())
        .isEqualTo(1);
    assertThat(text(table)).isEqualTo("[ab ,null,3]");
  }

  @Test
  void aDoubleKeyFindsItsRowInAFloatColumn() {
    DeltaTable table = DeltaTable.create(folder).schema("k FLOAT, n INT").execute();
    table.upsert(rows("k DOUBLE, n INT", 0.1, 1), "k").execute();
    table.upsert(rows("k DOUBLE, n INT", 0.1, 2), "k").execute();
    assertThat(text(table)).isEqualTo("[0.1,2]");
  }

  @Test
  void aJoinWithoutEqualityWorksOnASourceOfManyBatches() {
    DeltaTable table = table(5, "a", 9000, "b", 20_000, "c");
    String near = "t.id >= s.id AND t.id < s.id + ?";
    assertRefused(
        () -> table.merge(items(0, 10_000), near, 5000).whenMatched().updateAll().execute(),
        AmbiguousMergeException.class,
        "Several source rows");
    table
        .merge(items(0, 10_000), near, 1)
        .whenMatched()
        .update(Map.of("name", "s.name"))
        .whenNotMatched("s.id % 4000 = 1000")
        .insert(Map.of("id", "-s.id"))
        .whenNotMatchedBySource()
        .update(Map.of("name", "'alone'"))
        .execute();
    assertThat(text(table))
        .isEqualTo("[-1000,null] [-5000,null] [20000,alone] [5,n5] [9000,n9000]");
    assertThat(
            table
                .merge(items(0, 10_000), near, 5000)
                .whenMatched()
                .delete()
                .execute()
                .rowsDeleted())
        .isEqualTo(2);
  }

  @Test
  void schemasEvolveOnlyWhenAsked() {
    DeltaTable table =
        define("id INT, name STRING, s STRUCT<a: INT>", "enableDeletionVectors", vectors)
            .rows(
                Rows.ofMaps(
                    List.of(Map.of("id", 1, "name", "kept", "s", Map.of("a", 1)), Map.of("id", 2))))
            .execute();
    Rows source = rows("id INT, extra INT, s STRUCT<b: INT>", 1, 10, Map.of("b", 2), 3, 30, null);
    assertRefused(
        () -> table.upsert(source, "id").execute(), SchemaMismatchException.class, "`extra`");
    assertRefused(
        () -> table.upsert(rows("id INT", 1), "id").execute(),
        SchemaMismatchException.class,
        "no column `name`");
    table.upsert(source, "id").mergeSchema().execute();
    assertThat(text(table)).isEqualTo("[1,kept,[1,2],10] [2,null,null,null] [3,null,null,30]");
  }

  @Test
  void mistakenMergesAreExplained() {
    DeltaTable table = table(1, "x");
    Rows source = rows(SCHEMA, 1, "a");
    assertRefused(
        () -> table.merge(source, "id = s.id").whenMatched().delete().execute(),
        InvalidExpressionException.class,
        "Write t.id or s.id");
    assertRefused(
        () -> table.merge(source, "t.id = s.idd").whenMatched().delete().execute(),
        InvalidExpressionException.class,
        "Did you mean `s.id`?");
    assertRefused(
        () -> table.merge(source, "t.id = s.id").whenNotMatched("t.id > 0").insertAll().execute(),
        InvalidExpressionException.class,
        "`t.id`");
    assertRefused(
        () ->
            table
                .merge(source, "t.id = s.id")
                .whenMatched()
                .delete()
                .whenMatched("s.id = 1")
                .updateAll()
                .execute(),
        InvalidOperationException.class,
        "Put it last");
    assertRefused(
        () -> table.merge(source, "t.id = s.id").execute(),
        InvalidOperationException.class,
        "no WHEN clause");
  }

  @Test
  void theChangeFeedHasExactlyTheChangedRows() {
    DeltaTable table =
        define(SCHEMA, "enableDeletionVectors", vectors, "enableChangeDataFeed", "true")
            .rows(rows(SCHEMA, 1, "a", 2, "b"))
            .execute();
    table.update().set("id", "20").where("name = 'b'").execute();
    table
        .merge(rows(SCHEMA, 1, "z"), "t.id = s.id")
        .whenMatched("s.name = 'never'")
        .updateAll()
        .execute();
    table
        .merge(rows(SCHEMA, 1, "z", 3, "c"), "t.id = s.id")
        .whenMatched()
        .delete()
        .whenNotMatched()
        .insertAll()
        .execute();
    table.restore().toVersion(1).execute();
    Function<Long, String> changes =
        version ->
            table
                .changes()
                .fromVersion(version)
                .toVersion(version)
                .rows()
                .map(row -> row.getString("_change_type") + " " + row.get("id"))
                .sorted()
                .collect(joining(", "));
    assertThat(Stream.of(0L, 1L, 2L).map(changes))
        .containsExactly(
            "insert 1, insert 2", "update_postimage 20, update_preimage 2", "delete 1, insert 3");
    assertThat(changes.apply(3L)).contains("delete 3", "insert 1");
    assertThat(table.changes().fromVersion(4).count()).isZero();
    assertThat(text(table.changes().fromTimestamp(table.history().get(1).timestamp())))
        .isEqualTo(text(table.changes().fromVersion(2)));
  }

  @Test
  void rowIdsSurviveRewrites() {
    DeltaTable table = table(1, "a", 2, "b", 3, "c");
    table.alter().setProperty("delta.enableRowTracking", "true").execute();
    table.delete().where("id = 1").execute();
    table.upsert(rows(SCHEMA, 3, "C", 4, "d"), "id").execute();
    table.optimize().zOrderBy("name").execute();
    assertThat(text(table.scan().where("id < 4").withRowIds())).isEqualTo("[2,b,1,1] [3,C,2,3]");
    assertThat(table.scan().withRowIds().rows().map(row -> row.getLong("_row_id")))
        .doesNotHaveDuplicates();
  }
}
