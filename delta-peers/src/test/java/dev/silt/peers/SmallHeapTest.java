package dev.silt.peers;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A part of {@link MemoryBenchmark}: 300 MB of large rows in 256 MiB, with 32 processors. */
@Tag("peers")
class SmallHeapTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ':',
      value = {
        "1mb: append,scan,update,upsert,optimize",
        "10mb: append,scan,delete,upsert,zorder,copies"
      })
  void jobsOnLargeRowsLeaveTheRightValues(String rows, String jobs, @TempDir Path folder) {
    MemoryBenchmark.run(
        Map.of("rows", rows, "jobs", jobs, "processors", "32"), folder.resolve("tables"));
  }
}
