package dev.silt.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import java.math.BigDecimal;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionValuesTest {
  /** The texts are those that delta-rs 1.5.0 logs for the values. */
  @ParameterizedTest
  @CsvSource({
    "-1.-5000,-1.5000",
    "0.-5000,-0.5000",
    "-1.00-5,-1.0005",
    "0.00-5,-0.0005",
    "-3.-500,-3.0500",
    "-12.0000,-12.0000",
    "1.0500,1.0500"
  })
  void negativeDecimalsOfDeltaRsAreRead(String logged, BigDecimal value) {
    Field column = new Field("p", new DecimalType(10, 4));
    assertThat(PartitionValues.of(Map.of("p", logged), column).get(0)).isEqualTo(value);
  }
}
