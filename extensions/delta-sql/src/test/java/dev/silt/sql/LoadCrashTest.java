package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.DeltaTable;
import dev.silt.Jvms;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class LoadCrashTest extends SqlFixture {
  private static final int FILES = 100;

  /** Loads the files one more at a time, and says when it has begun. */
  public static void main(String[] arguments) {
    DeltaTable table = DeltaTable.open(arguments[0]);
    for (int file = 0; file < Integer.MAX_VALUE; file++) {
      if (CopyInto.of(table, arguments[1] + "/" + file + ".csv").execute().rowsLoaded() > 0) {
        System.out.println(file);
      }
    }
  }

  @Test
  void killedLoadersLeaveEachFileLoadedOnce() throws IOException {
    int kills = Jvms.size(4, 50);
    for (int file = 0; file < kills * FILES; file++) {
      write("in/" + file + ".csv", "id\n" + 2 * file + "\n" + (2 * file + 1));
    }
    run("CREATE TABLE t (id INT) TBLPROPERTIES (delta.checkpointInterval = 3)");
    SplittableRandom random = new SplittableRandom(1);
    for (int kill = 0; kill < kills; kill++) {
      Process loader =
          Jvms.of(getClass().getName(), Jvms.QUICK, sql.location("t"), root + "/in")
              .redirectErrorStream(false)
              .redirectError(root.resolve("errors").toFile())
              .start();
      assertThat(loader.getInputStream().read()).isBetween((int) '0', (int) '9');
      LockSupport.parkNanos(random.nextLong(100_000_000));
      assertThat(loader.destroyForcibly().onExit().join().exitValue()).isEqualTo(Jvms.KILLED);
    }
    assertThat(CopyInto.of(table("t"), root + "/in").execute().filesSkipped())
        .isGreaterThanOrEqualTo(kills);
    int rows = 2 * kills * FILES;
    assertThat(run("SELECT count(*), count(DISTINCT id) FROM t"))
        .isEqualTo("[" + rows + "," + rows + "]");
  }
}
