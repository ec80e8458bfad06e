package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.VersionNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main job on a real table that Spark wrote. */
@Tag("shared")
class CovidTest {
  private static final String ORIGINAL = "4a9dc4f8f3b2ca58";
  private static final String MERGED = "01a5db8c3f23b3e8";

  @Test
  void updateDeleteMergeOptimizeAndVacuum(@TempDir Path folder) throws IOException {
    Path source = SharedFiles.path("tables/delta/covid-19-nyt");
    DeltaTable a = DeltaTable.open(SharedFiles.copy(source, folder.resolve("a")));
    DeltaTable b = DeltaTable.open(SharedFiles.copy(source, folder.resolve("b")));
    Instant before = a.history().get(0).timestamp();

    assertThat(b.update().set("cases", "cases + 1").where("state = 'Ohio'").execute().rowsUpdated())
        .isEqualTo(31_009);
    assertThat(a.delete().where("date >= '2021-03-01'").execute().rowsDeleted()).isEqualTo(35_706);
    MergeResult merge =
        a.merge(
                b.scan().where("date >= '2021-02-01'"),
                "t.date = s.date AND t.county = s.county AND t.state = s.state")
            .whenMatched()
            .updateAll()
            .whenNotMatched()
            .insertAll()
            .execute();
    assertThat(merge.rowsUpdated()).isEqualTo(90_880);
    assertThat(merge.rowsInserted()).isEqualTo(35_706);
    assertThat(digest(a.scan())).isEqualTo(MERGED);

    assertThat(a.optimize().execute().filesAdded()).isEqualTo(1);
    assertThat(digest(a.scan())).isEqualTo(MERGED);
    assertThat(digest(a.scan().versionAsOf(0))).isEqualTo(ORIGINAL);
    assertThat(digest(a.scan().timestampAsOf(before))).isEqualTo(ORIGINAL);

    assertThat(a.vacuum().retain(Duration.ZERO).allowShortRetention().execute().filesDeleted())
        .isPositive();
    assertThat(digest(a.scan())).isEqualTo(MERGED);
    assertThatThrownBy(() -> a.scan().versionAsOf(0).count())
        .isInstanceOf(VersionNotFoundException.class)
        .hasMessageContaining("VACUUM");
  }

  private static String digest(Rows rows) {
    return RowForm.digest(RowForm.lines(rows));
  }
}
