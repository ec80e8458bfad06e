package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.silt.vector.Batch;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class LeakTest extends TableFixture {
  private record Usage(long threads, long files, long nativeMebibytes) {
    static Usage now() throws IOException {
      System.gc();
      // The heap is fixed and touched, so what the process gains is native memory.
      String resident =
          Files.readAllLines(Path.of("/proc/self/status")).stream()
              .filter(line -> line.startsWith("VmRSS"))
              .findFirst()
              .orElseThrow();
      return new Usage(
          ManagementFactory.getThreadMXBean().getThreadCount(),
          ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
              .getOpenFileDescriptorCount(),
          Long.parseLong(resident.replaceAll("\\D", "")) >> 10);
    }
  }

  /** Opens a table and abandons a scan of it again and again, and then simply returns. */
  public static void main(String[] arguments) throws IOException {
    abandon(arguments[0], 1000);
    Usage before = Usage.now();
    abandon(arguments[0], 10_000);
    Usage after = Usage.now();
    assertThat(after.threads).isLessThanOrEqualTo(before.threads);
    assertThat(after.files).isLessThanOrEqualTo(before.files);
    assertThat(after.nativeMebibytes).isLessThanOrEqualTo(before.nativeMebibytes + 10);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> !thread.isDaemon())
        .containsExactly(Thread.currentThread());
  }

  private static void abandon(String table, int times) {
    for (int i = 0; i < times; i++) {
      try (Stream<Batch> batches = DeltaTable.open(table).scan().where("id % 2 = 0").batches()) {
        assertThat(i % 10 == 0 || batches.iterator().hasNext()).isTrue();
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void abandonedScansHoldNothingAndTheJvmExits() {
    DeltaTable table =
        DeltaTable.create(folder)
            .rows(Rows.of(Item.class, Collections.nCopies(25_000, new Item(0, ""))))
            .execute();
    table.append(table.scan()).execute();
    table.log().checkpoint();
    Jvms.run(
        LeakTest.class,
        List.of("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1"),
        folder.toString());
  }
}
