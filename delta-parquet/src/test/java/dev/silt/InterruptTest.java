package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InterruptedIOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InterruptTest extends TableFixture {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPutThatIsCutShortIsFinishedWhetherOrNotItLanded(boolean landed) {
    DeltaTable.create(folder).rows(items(0, 1)).execute();
    FaultyStorage storage = new FaultyStorage();
    Thread caller = Thread.currentThread();
    AtomicBoolean cut = new AtomicBoolean();
    FaultyStorage.Hook interrupt =
        (verb, path) -> {
          if (verb.equals("put") && !cut.getAndSet(true)) {
            // As some clients do, this one leaves the flag cleared.
            throw new InterruptedIOException();
          } else if (cut.get()) {
            caller.interrupt();
          }
        };
    storage.before = landed ? storage.before : interrupt;
    storage.after = landed ? interrupt : storage.after;
    WriteResult result =
        DeltaTable.open(folder.toString(), storage.config()).append(items(1, 2)).execute();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(result.version()).isEqualTo(1);
    assertThat(text(DeltaTable.open(folder))).isEqualTo(text(items(0, 2)));
  }
}
