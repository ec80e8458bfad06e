package dev.silt.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.action.AddFile;
import dev.silt.errors.CommitUnknownException;
import dev.silt.errors.ConflictException;
import dev.silt.errors.UnsupportedFeatureException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest extends LogFixture {
  private static final AddFile LOW = file("low", 0, 9);
  private static final AddFile HIGH = file("high", 10, 19);

  private static final Map<String, Consumer<Transaction>> CHANGES =
      Map.of(
          "append low", transaction -> transaction.add(file("more-" + UUID.randomUUID(), 1, 2)),
          "edit low", transaction -> rewrite(transaction, transaction.readFiles("id = 1"), true),
          "edit high", transaction -> rewrite(transaction, transaction.readFiles("id = 11"), true),
          "overwrite", transaction -> rewrite(transaction, transaction.readFiles(), true),
          "compact", transaction -> rewrite(transaction, List.of(LOW, HIGH), false),
          "insert if absent",
              transaction -> {
                transaction.readFiles("id = 50");
                transaction.add(file("fifty-" + UUID.randomUUID(), 50, 50));
              },
          "alter",
              transaction ->
                  transaction.setMetadata(transaction.metadata().withProperty("owner", "x")),
          "app 5", transaction -> transaction.advance("app", 5),
          "app 6", transaction -> transaction.advance("app", 6),
          "domain", transaction -> transaction.setDomain("mine", UUID.randomUUID().toString()));

  private static void rewrite(Transaction transaction, List<AddFile> files, boolean dataChange) {
    for (AddFile file : files) {
      transaction.remove(file, dataChange);
      transaction.add(file.withPath(file.path() + UUID.randomUUID()).withDataChange(dataChange));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Serializable, append low, append low, ",
    "Serializable, overwrite, append low, ",
    "Serializable, append low, edit low, should have read",
    "WriteSerializable, append low, edit low, ",
    "Serializable, append low, edit high, ",
    "Serializable, edit low, edit high, ",
    "WriteSerializable, edit low, edit low, removed low",
    "Serializable, overwrite, overwrite, removed",
    "Serializable, append low, compact, ",
    "Serializable, edit low, compact, removed low",
    "Serializable, compact, edit high, removed high",
    "Serializable, compact, insert if absent, ",
    "WriteSerializable, insert if absent, insert if absent, should have read",
    "Serializable, alter, append low, schema or properties",
    "Serializable, app 5, app 6, application id",
    "Serializable, domain, domain, domain mine"
  })
  void conflictRules(String isolation, String winner, String loser, String conflict) {
    DeltaLog log = create("isolationLevel", isolation, "feature.domainMetadata", "supported");
    commit(log, transaction -> List.of(LOW, HIGH).forEach(transaction::add));
    Transaction slow = log.begin();
    CHANGES.get(loser).accept(slow);
    commit(open(), CHANGES.get(winner));
    if (conflict == null) {
      assertThat(slow.commit(new Operation("WRITE"))).isEqualTo(3);
    } else {
      assertThatThrownBy(() -> slow.commit(new Operation("WRITE")))
          .isInstanceOf(ConflictException.class)
          .hasMessageContainingAll(folder.toString(), "version 2", conflict);
      assertThat(open().snapshot().version()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLostReplyCommitsOnce(boolean tookEffect) {
    create();
    SpyStorage storage = new SpyStorage();
    AtomicBoolean failed = new AtomicBoolean();
    SpyStorage.Hook timeOut =
        call -> {
          if (call.equals("put 1.json") && !failed.getAndSet(true)) {
            throw new IOException("timed out");
          }
        };
    if (tookEffect) {
      storage.after = timeOut;
    } else {
      storage.before = timeOut;
    }
    assertThat(commit(storage.open(folder), transaction -> transaction.add(LOW))).isEqualTo(1);
    assertThat(failed).isTrue();
    assertThat(open().snapshot().version()).isEqualTo(1);
  }

  @Test
  void storageThatStaysDownGivesAnUnknownOutcome() {
    create();
    SpyStorage storage = new SpyStorage();
    storage.after =
        call -> {
          if (storage.calls.contains("put 1.json")) {
            throw new IOException("unreachable");
          }
        };
    assertThatThrownBy(() -> commit(storage.open(folder), transaction -> transaction.add(LOW)))
        .isInstanceOf(CommitUnknownException.class)
        .hasMessageContaining("version 1");
  }

  @Test
  void concurrentCommitsGetDistinctRowIds() {
    DeltaLog log = create("enableRowTracking", "true");
    Transaction slow = log.begin();
    slow.add(LOW);
    commit(log, transaction -> transaction.add(HIGH));
    slow.commit(new Operation("WRITE"));
    assertThat(open().snapshot().files())
        .extracting(
            file -> file.path() + " " + file.baseRowId() + " " + file.defaultRowCommitVersion())
        .containsExactly("high 0 1", "low 2 2");
  }

  @Test
  void mistakenPropertiesAreRefused() {
    assertThatThrownBy(() -> create("enableChangeFeed", "true"))
        .hasMessageContaining("Did you mean `delta.enableChangeDataFeed`?");
    assertThatThrownBy(() -> create("checkpointInterval", "0")).hasMessageContaining("at least 1");
    assertThatThrownBy(() -> create("deletedFileRetentionDuration", "1 month"))
        .hasMessageContaining("weeks");
    assertThatThrownBy(() -> create("feature.catalogManaged", "supported"))
        .isInstanceOf(UnsupportedFeatureException.class);
    assertThat(open().findSnapshot()).isEmpty();
  }
}
