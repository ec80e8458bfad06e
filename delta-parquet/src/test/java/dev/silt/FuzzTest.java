package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("long")
class FuzzTest extends TableFixture {
  private static final List<String> SMALL_HEAP =
      List.of("-Xmx96m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  private void fuzz(String... arguments) {
    String outcomes = Jvms.run(Fuzzer.class, SMALL_HEAP, arguments);
    assertThat(outcomes).contains("accepted");
    System.out.print(arguments[0] + ": " + outcomes);
  }

  @ParameterizedTest
  @CsvSource({
    "log, 300",
    "rules, 300",
    "statistics, 1000",
    "vectors, 300",
    "parquet, 1500",
    "variants, 5000",
    "expressions, 3000"
  })
  void damagedInputGivesAResultOrADeltaException(String target, int cases) {
    fuzz(target, root.toString(), "" + Jvms.size(cases, 30 * cases));
  }

  @Test
  @Tag("shared")
  void soDoTheDamagedFilesOfOtherWriters() {
    fuzz(
        "parquet",
        root.toString(),
        "" + Jvms.size(3000, 90_000),
        SharedFiles.path("tables/parquet").toString());
  }
}
