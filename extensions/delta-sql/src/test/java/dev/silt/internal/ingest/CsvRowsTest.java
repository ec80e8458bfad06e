package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Memory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Random text must give the rows, lines and failures that Jackson's parser finds in it. */
class CsvRowsTest {
  private static final List<String> WORDS =
      List.of(
          "a", "12.5", "long enough for two words", "é", "笊", "😀", " ", "\t", "\u3000", "#", "¢");
  private static final List<String> LINE_ENDS = List.of("\n", "\n", "\r\n", "\r");
  private static final String FAILURE = "failure";

  @Test
  void everyDialectIsReadAsJacksonReadsIt() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    int failures = 0;
    for (int run = 0; run < 20_000; run++) {
      CsvDialect dialect =
          new CsvDialect(
              ",,;\t§".charAt(random.nextInt(5)),
              "\"\"'»\0".charAt(random.nextInt(5)),
              "\0\0\\¦".charAt(random.nextInt(4)),
              random.nextInt(4) == 0,
              random.nextInt(4) == 0,
              random.nextBoolean());
      String text = text(random, dialect);
      List<String> expected = byJackson(text, dialect);
      assertThat(ours(text, dialect, 64 + random.nextInt(100)))
          .as("%s in %s", dialect, Json.write(text))
          .isEqualTo(expected);
      failures += expected.contains(FAILURE) ? 1 : 0;
    }
    assertThat(failures).isBetween(500, 10_000);
  }

  private static String text(SplittableRandom random, CsvDialect dialect) {
    String quote = dialect.quote() == 0 ? "" : String.valueOf(dialect.quote());
    String escape = dialect.escape() == 0 ? quote : String.valueOf(dialect.escape());
    int width = random.nextInt(20) == 0 ? 50 : 4;
    StringBuilder text = new StringBuilder();
    for (int cell = random.nextInt(10 * width); cell > 0; cell--) {
      boolean quoted = random.nextInt(3) == 0;
      text.append(quoted ? quote : "");
      for (int part = random.nextInt(4); part > 0; part--) {
        text.append(
            switch (random.nextInt(quoted ? 8 : 100)) {
              case 0 -> quote + quote;
              case 1 -> pick(random, LINE_ENDS) + "x";
              case 2 -> String.valueOf(dialect.separator());
              case 3 ->
                  escape
                      + (escape.equals(quote)
                          ? quote
                          : pick(random, List.of(quote + "x", escape, "nx", "é")));
              default -> pick(random, WORDS);
            });
      }
      text.append(quoted && random.nextInt(100) > 0 ? quote : "");
      text.append(quoted && random.nextInt(10) == 0 ? " " : "");
      text.append(
          random.nextInt(width) > 0
              ? String.valueOf(dialect.separator())
              : pick(random, LINE_ENDS));
    }
    return text.toString();
  }

  private static String pick(SplittableRandom random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> ours(String text, CsvDialect dialect, int window) throws IOException {
    List<String> found = new ArrayList<>();
    Memory memory = new Memory(1 << 20);
    try (CsvRows rows =
        new CsvRows(
            new TextWindow(new ByteArrayInputStream(text.getBytes(UTF_8)), window, memory),
            dialect,
            length -> {})) {
      while (rows.next()) {
        found.add(rows.line() + " " + Json.write(rows.cells()));
      }
    } catch (BrokenText e) {
      found.add(FAILURE);
    }
    assertThat(memory.used(Memory.Use.WORK)).isZero();
    return found;
  }

  private static List<String> byJackson(String text, CsvDialect dialect) throws IOException {
    List<String> found = new ArrayList<>();
    try (CsvParser parser =
        CsvFactory.builder()
            .configure(CsvParser.Feature.TRIM_SPACES, dialect.trims())
            .configure(CsvParser.Feature.ALLOW_COMMENTS, dialect.comments())
            .build()
            .createParser(new StringReader(text))) {
      CsvSchema schema = CsvSchema.emptySchema().withColumnSeparator(dialect.separator());
      schema =
          dialect.quote() == 0 ? schema.withoutQuoteChar() : schema.withQuoteChar(dialect.quote());
      parser.setSchema(dialect.escape() == 0 ? schema : schema.withEscapeChar(dialect.escape()));
      while (parser.nextToken() != null) {
        int line = parser.currentLocation().getLineNr();
        List<String> cells = new ArrayList<>();
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
          cells.add(parser.getText());
        }
        if (CsvRow.width(cells) > 0 || (dialect.keepsEmpty() && cells.size() > 1)) {
          found.add(line + " " + Json.write(cells));
        }
      }
    } catch (JsonProcessingException e) {
      found.add(FAILURE);
    }
    return found;
  }
}
