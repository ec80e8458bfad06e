package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.VersionNotFoundException;
import dev.silt.log.Operation;
import dev.silt.log.Transaction;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FollowTest extends TableFixture {
  /** Copies up to a number of increments, resuming from what the target recorded. */
  private static void copy(Follower source, DeltaTable target, int increments) {
    for (int i = 0; i < increments; i++) {
      source
          .next(target.appVersion("copy").orElse(0))
          .ifPresent(
              next -> target.append(next.rows()).idempotent("copy", next.offset()).execute());
    }
  }

  @Test
  void copiesEachRowOnceInBoundedSteps() {
    DeltaTable source =
        DeltaTable.create(folder)
            .schema(Item.class)
            .partitionBy("name")
            .rows(items(0, 5))
            .execute();
    DeltaTable target = DeltaTable.create(root.resolve("target")).schema(Item.class).execute();
    copy(source.follow().maxFiles(2), target, 1);
    assertThat(target.scan().count()).isEqualTo(2);

    source.append(items(0, 5)).execute();
    source.optimize().execute();
    source.append(items(5, 6)).execute();
    copy(source.follow().maxFiles(2), target, 20);
    assertThat(text(target)).isEqualTo(text(source));
    assertThat(target.history()).hasSize(7);
  }

  @Test
  void anOffsetOfAnotherTableIsRefused() {
    DeltaTable source = DeltaTable.create(folder).rows(items(0, 2)).execute();
    long offset = source.follow().next(0).orElseThrow().offset();
    // One table in 2,047 has the same tag.
    assertThat(
            IntStream.range(0, 4)
                .filter(
                    i -> {
                      DeltaTable other =
                          DeltaTable.create(root.resolve("other" + i)).rows(items(5, 9)).execute();
                      return catchThrowable(() -> other.follow().next(offset))
                          instanceof VersionNotFoundException;
                    }))
        .hasSizeGreaterThan(1);
  }

  @Test
  void stopsAtAnUpdateUnlessToldToSkipIt() {
    DeltaTable source = DeltaTable.create(folder).rows(items(0, 2)).execute();
    source.append(items(2, 3)).execute();
    source.update().set("name", "'changed'").where("id = 0").execute();
    source.append(items(3, 4)).execute();

    Follower.Increment first = source.follow().next(Follower.offsetAfter(0)).orElseThrow();
    assertThat(text(first.rows())).isEqualTo("[2,n2]");
    assertRefused(
        () -> source.follow().next(first.offset()),
        InvalidOperationException.class,
        "Version 2",
        "skipChanges()");
    Follower.Increment second = source.follow().skipChanges().next(first.offset()).orElseThrow();
    assertThat(text(second.rows())).isEqualTo("[3,n3]");
    assertThat(source.follow().next(second.offset())).isEmpty();
  }

  @Test
  void anotherWritersMergeThatChangedNothingIsNoChange() {
    DeltaTable table =
        define("id BIGINT, name STRING", "enableChangeDataFeed", "true")
            .rows(items(0, 2))
            .execute();
    Transaction rewrite = table.log().begin();
    rewrite.remove(files(table).get(0), true);
    rewrite.add(files(table).get(0).withPath("./" + files(table).get(0).path()));
    rewrite.commit(
        new Operation(
            "MERGE",
            Map.of(),
            Map.of(
                "numTargetRowsInserted",
                0L,
                "numTargetRowsUpdated",
                0L,
                "numTargetRowsDeleted",
                0L),
            null));
    assertThat(table.changes().fromVersion(1).toList()).isEmpty();
    vacuumAll(table);
    assertThat(table.scan().toList()).hasSize(2);
  }
}
