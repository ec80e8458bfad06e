package dev.silt.internal.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.sql.Ddl;
import dev.silt.types.DataType;
import dev.silt.vector.Vectors;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainValuesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      INT | -2147483647
      TINYINT | 127
      BIGINT | 9223372036854775799
      DOUBLE | -1234.5678901234567
      DOUBLE | 0.0012345678901234567
      DOUBLE | -0.10
      FLOAT | 16777217.1
      DECIMAL(5,2) | 999.99
      DECIMAL(3,3) | 0.999
      DECIMAL(18,0) | 999999999999999999
      DATE | 2024-02-29
      TIMESTAMP | 2023-12-31T23:59:59.123456Z
      TIMESTAMP_NTZ | 1900-02-28 00:00:00.5
      BOOLEAN | true
      """)
  void theQuickWayAgreesWithTheFullOne(String name, String example) {
    DataType type = Ddl.columns("c " + name).field(0).type();
    assertThat(PlainValues.parse(new Scalar().of(example), type)).isNotEqualTo(PlainValues.OTHER);
    Random random = new Random(1);
    String symbols = "00112399-.: TZe+";
    for (int i = 0; i < 20_000; i++) {
      StringBuilder edited = new StringBuilder(example);
      for (int edits = 1 + random.nextInt(3); edits > 0 && !edited.isEmpty(); edits--) {
        int at = random.nextInt(edited.length());
        edited.replace(
            at,
            at + random.nextInt(3),
            random.nextBoolean() ? "" : "" + symbols.charAt(random.nextInt(symbols.length())));
      }
      String text = edited.toString();
      long quick = PlainValues.parse(new Scalar().of(text), type);
      if (quick != PlainValues.OTHER) {
        assertThat(quick)
            .as(text)
            .isEqualTo(Vectors.of(type, Cells.PLAIN.convert(text, type)).getLong(0));
      }
    }
  }
}
