package dev.silt.peers;

import static dev.silt.peers.Engines.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.DeltaTable;
import dev.silt.RowForm;
import dev.silt.StatementCase;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.sql.SqlSession;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares what statements do to nested rows and to schemas with Delta Spark. The system properties
 * silt.seed and silt.statements give other and more random ones.
 */
@Tag("peers")
class StatementDifferentialTest {
  private static final String MISMATCH = "the types do not fit";
  private static final Pattern SPARK_MISMATCH =
      Pattern.compile(
          "\\[(DELTA_(INSERT_COLUMN_ARITY_MISMATCH|UPDATE_SCHEMA_MISMATCH_EXPRESSION|METADATA_MISMATCH"
              + "|FAILED_TO_MERGE_FIELDS|COLUMN_STRUCT_TYPE_MISMATCH|DUPLICATE_COLUMNS_FOUND)"
              + "|DATATYPE_MISMATCH.CAST_WITH)");

  @TempDir Path root;
  private SqlSession silt;

  @BeforeEach
  void openSession() {
    silt = SqlSession.open(root.toString());
  }

  @TestFactory
  Stream<DynamicTest> sparkHasTheRecordedOutcomes() throws IOException {
    return StatementCase.tests(root, silt::execute, spark()::sql, StatementCase::spark);
  }

  @Test
  void randomStatementsOnRandomTypesAgree() {
    SplittableRandom random = new SplittableRandom(Long.getLong("silt.seed", 1));
    int count = Integer.getInteger("silt.statements", 36);
    int refused = 0;
    for (int i = 0; i < count; i++) {
      RandomStatement statement = RandomStatement.of(i, random);
      String ours = outcome(statement, "ours" + i, silt::execute);
      assertThat(ours)
          .as("%s", statement)
          .isEqualTo(outcome(statement, "theirs" + i, spark()::sql));
      refused += ours.equals(MISMATCH) ? 1 : 0;
    }
    assertThat(refused).isLessThan(count / 2);
  }

  /** Any failure but a mismatch of types fails the test. */
  private String outcome(RandomStatement statement, String folder, Consumer<String> engine) {
    String name = Peer.table(root.resolve(folder));
    statement.setup().forEach(sql -> silt.execute(sql.replace("@", name)));
    try {
      engine.accept(statement.sql().replace("@", name));
    } catch (SchemaMismatchException e) {
      return MISMATCH;
    } catch (Peer.Failure e) {
      assertThat(e.getMessage()).as("%s", statement).containsPattern(SPARK_MISMATCH);
      return MISMATCH;
    }
    DeltaTable table = DeltaTable.open(root.resolve(folder));
    return StatementCase.columns(table) + RowForm.lines(table.scan());
  }

  @Test
  void bothEnginesKeepTheLengthsOfATableThatTheyShare() {
    Path folder = root.resolve("shared");
    String table = Peer.table(folder);
    silt.execute(
        "CREATE TABLE "
            + table
            + " (c CHAR(3), s STRUCT<c: CHAR(2), `a b`: VARCHAR(2), `from`: INT>, p CHAR(2))"
            + " PARTITIONED BY (p) TBLPROPERTIES ('delta.columnMapping.mode' = 'name')");
    spark().sql("INSERT INTO " + table + " VALUES ('a', struct('b', 'c', 1), 'p')");
    silt.execute("ALTER TABLE " + table + " RENAME COLUMN s.c TO d");
    silt.execute("ALTER TABLE " + table + " ADD COLUMN s.n CHAR(2) FIRST");
    silt.execute("ALTER TABLE " + table + " ALTER COLUMN s.`a b` TYPE VARCHAR(4)");
    silt.execute("INSERT INTO " + table + " VALUES ('a', struct('n', 'b', 'four', 2), 'p')");

    assertThatThrownBy(
            () ->
                spark()
                    .sql("INSERT INTO " + table + " VALUES ('a', struct('', '', 'fives', 3), 'p')"))
        .hasMessageContaining("DELTA_EXCEED_CHAR_VARCHAR_LIMIT");
    String query = "SELECT * FROM " + table + " WHERE c = 'a' AND c LIKE 'a %' AND p = 'p'";
    assertThat(RowForm.lines(silt.execute(query))).hasSize(2).isEqualTo(Engines.query(query));
  }
}
