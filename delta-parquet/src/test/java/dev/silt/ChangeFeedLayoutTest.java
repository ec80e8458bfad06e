package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.SchemaMismatchException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The change feed across versions whose files are partitioned or named differently. */
class ChangeFeedLayoutTest extends TableFixture {
  private static final String SCHEMA = "id INT, region STRING";

  private Create table(String schema, String mapping, String... partitions) {
    return define(schema, "enableChangeDataFeed", "true", "columnMapping.mode", mapping)
        .partitionBy(partitions)
        .orReplace();
  }

  /** The rows with their change type and version. */
  private String changes(long from) {
    return text(DeltaTable.open(folder).changes().fromVersion(from))
        .replaceAll(",[^,]*?]( |$)", "]$1");
  }

  private static String[] columns(String names) {
    return names.isEmpty() ? new String[0] : names.split(" ", -1);
  }

  @ParameterizedTest
  @CsvSource({
    "none,'',region", "none,region,''", "none,id,region",
    "name,'',region", "name,region,''", "name,id,region",
    "id,'',region", "id,region,''", "id,region,region"
  })
  void replaceAndRestoreGiveTheRealValues(String mapping, String first, String second) {
    DeltaTable table =
        table(SCHEMA, mapping, columns(first)).rows(rows(SCHEMA, 1, "north")).execute();
    table(SCHEMA, mapping, columns(second)).rows(rows(SCHEMA, 2, "south")).execute();
    assertThat(changes(1)).isEqualTo("[1,north,delete,1] [2,south,insert,1]");

    table.restore().toVersion(0).execute();
    assertThat(changes(2)).isEqualTo("[1,north,insert,2] [2,south,delete,2]");
    assertThat(changes(0))
        .isEqualTo(
            "[1,north,delete,1] [1,north,insert,0] [1,north,insert,2] [2,south,delete,2] [2,south,insert,1]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "name", "id"})
  void changeFilesBeforeAnOverwriteKeepTheirPartitions(String mapping) {
    DeltaTable table =
        table(SCHEMA, mapping, "region").rows(rows(SCHEMA, 1, "north", 2, "north")).execute();
    table.delete().where("id = 2").execute();
    table
        .overwrite(rows("region STRING, id BIGINT, more INT", "south", 3L, 4))
        .overwriteSchema()
        .partitionBy("id")
        .execute();
    assertThat(changes(1))
        .isEqualTo("[north,1,null,delete,2] [north,2,null,delete,1] [south,3,4,insert,2]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"name", "id"})
  void nestedAndRenamedColumnsAreFollowedAcrossAReplacement(String mapping) {
    String schema =
        "id INT, s STRUCT<a: INT>, l ARRAY<STRUCT<b: INT>>, m MAP<STRING, STRUCT<c: INT>>";
    Rows row =
        rows(schema, 1, Map.of("a", 2), List.of(Map.of("b", 3)), Map.of("k", Map.of("c", 4)));
    DeltaTable table = table(schema, mapping).rows(row).execute();
    table.delete().execute();
    table(schema, mapping, "id").execute();
    table.alter().renameColumn("id", "key").renameColumn("s.a", "z").execute();
    table.restore().toVersion(2).execute();
    table.alter().renameColumn("l", "list").execute();
    assertThat(changes(1)).isEqualTo(text(row).replaceFirst("]$", ",delete,1]"));
  }

  @Test
  void aColumnThatIsDroppedAndAddedAgainIsAnotherUntilARestore() {
    DeltaTable table = table(SCHEMA, "name").rows(rows(SCHEMA, 1, "north")).execute();
    table.alter().dropColumn("region").addColumns("region STRING").execute();
    assertThat(changes(0)).isEqualTo("[1,null,insert,0]");
    table.append(rows(SCHEMA, 2, "south")).execute();
    table.restore().toVersion(0).execute();
    assertThat(changes(3)).isEqualTo("[2,south,delete,3]");
    assertThat(changes(0)).isEqualTo("[1,north,insert,0] [2,south,delete,3] [2,south,insert,2]");
  }

  @Test
  void aWriteThatAddsAColumnDoesNotBringBackADroppedOne() {
    DeltaTable table = table(SCHEMA, "name").rows(rows(SCHEMA, 1, "north")).execute();
    table.append(rows("id INT, more INT", 2, 3)).mergeSchema().execute();
    table.alter().dropColumn("region").addColumns("region STRING").execute();
    assertThat(changes(0)).isEqualTo("[1,null,null,insert,0] [2,3,null,insert,1]");
  }

  @Test
  void aColumnThatOneReplacementLacksIsFoundBeforeIt() {
    table(SCHEMA, "name").rows(rows(SCHEMA, 1, "north")).execute();
    table("id INT", "name").execute();
    table(SCHEMA, "name").execute();
    assertThat(changes(0)).isEqualTo("[1,north,delete,1] [1,north,insert,0]");
  }

  @Test
  void aVersionThatLosesAColumnIsRefusedAlsoAtTheStartOfARange() {
    DeltaTable table = table(SCHEMA, "none").execute();
    table.append(rows("id INT, more INT", 1, 2)).mergeSchema().execute();
    table.restore().toVersion(0).execute();
    assertThatThrownBy(() -> changes(2)).hasMessageContaining("as of versions 1 and 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "name"})
  void textIsPaddedAsItsOwnVersionHadIt(String mapping) {
    String plain = "p VARCHAR(3), s STRUCT<c: VARCHAR(3)>";
    Rows row = rows(plain, "a", Map.of("c", "b"));
    table(plain, mapping, "p").rows(row).execute();
    table(plain.replace("VARCHAR", "CHAR"), mapping).rows(row).execute();
    assertThat(changes(0)).isEqualTo("[a  ,[b  ],insert,1] [a,[b],delete,1] [a,[b],insert,0]");
  }

  @Test
  void valuesThatTheNewTypesCannotHoldAreRefused() {
    table(SCHEMA, "name", "region").rows(rows(SCHEMA, 1, "north")).execute();
    table("id INT, region INT", "name").rows(rows("id INT, region INT", 2, 3)).execute();
    assertThatThrownBy(() -> changes(1))
        .isInstanceOf(SchemaMismatchException.class)
        .hasMessageContaining("from version 2 on");
    assertThatThrownBy(() -> changes(0)).isInstanceOf(SchemaMismatchException.class);
  }
}
