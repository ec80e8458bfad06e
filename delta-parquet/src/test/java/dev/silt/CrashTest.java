package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.deletion.DeletionVectors;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class CrashTest extends TableFixture {
  @Test
  void killedWritersLeaveACommittedVersionAndDebrisThatVacuumRemoves() throws IOException {
    DeltaTable table = Ledger.create(folder.toString(), 20, true);
    table.alter().setProperty("delta.checkpointInterval", "3").execute();
    List<String> lines = new CopyOnWriteArrayList<>();
    new Workers(2)
        .forEach(
            Jvms.size(12, 1000),
            writer -> {
              lines.addAll(
                  Stress.claims(Failures.io("run", "a writer", () -> startAndKill(writer))));
              Ledger.balances(DeltaTable.open(folder).scan());
            });
    Ledger.verify(folder.toString(), lines);

    VacuumResult vacuum = vacuumAll(table);
    assertThat(storedFiles())
        .containsExactlyInAnyOrderElementsOf(
            files(table).stream()
                .flatMap(
                    file -> Stream.of(file.path(), DeletionVectors.logPath(file.deletionVector())))
                .filter(Objects::nonNull)
                .collect(Collectors.toSet()));
    assertThat(folder.resolve("_delta_log").toFile().list())
        .noneMatch(name -> name.startsWith("."));
    Ledger.verify(folder.toString(), lines);
    System.out.printf(
        "%s versions; VACUUM deleted %s files, %s of them in the log%n",
        table.version(),
        vacuum.files().size(),
        vacuum.files().stream().filter(file -> file.startsWith("_")).count());
  }

  /**
   * Kills a writer soon after its first change, once it spends its time writing and not loading
   * classes.
   */
  private String startAndKill(int writer) throws IOException {
    Process process =
        Jvms.of(
                Stress.class.getName(),
                Jvms.QUICK,
                folder.toString(),
                "" + writer,
                "" + Long.MAX_VALUE,
                "15")
            .start();
    try (InputStream output = process.getInputStream()) {
      int first = output.read();
      LockSupport.parkNanos(new SplittableRandom(writer).nextLong(250_000_000));
      // Through the handle, which leaves the pipe open.
      process.toHandle().destroyForcibly();
      String text = (char) first + new String(output.readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as(text).isEqualTo(Jvms.KILLED);
      return text;
    }
  }
}
