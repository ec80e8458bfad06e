package dev.silt.internal.ingest;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.util.Json;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of CSV text that are not empty, as lists of cells. */
final class CsvRows implements Closeable {
  private final CsvParser parser;
  private final List<String> cells = new ArrayList<>();
  private final boolean keepsEmpty;
  private long line = 1;
  private boolean afterGap;

  CsvRows(BufferedReader text, char separator, boolean trims, FileOptions options)
      throws IOException {
    Character comment = options.character("comment");
    if (comment != null && comment != '#') {
      throw new UnsupportedFeatureException(
          "Only # can start a comment. Use skipRows, or take the comments out.");
    }
    parser =
        CsvFactory.builder()
            .streamReadConstraints(Json.FACTORY.streamReadConstraints())
            .configure(CsvParser.Feature.TRIM_SPACES, trims)
            .configure(CsvParser.Feature.ALLOW_COMMENTS, comment != null)
            .build()
            .createParser(text);
    char quote = requireNonNullElse(options.character("quote"), '"');
    char escape = requireNonNullElse(options.character("escape"), quote);
    CsvSchema schema = CsvSchema.emptySchema().withColumnSeparator(separator);
    schema = quote == 0 ? schema.withoutQuoteChar() : schema.withQuoteChar(quote);
    parser.setSchema(escape == quote || escape == 0 ? schema : schema.withEscapeChar(escape));
    keepsEmpty = options.text("mode", "badRecordsPath") != null;
  }

  /** Returns the next row in a list that is reused, or null at the end. */
  @Nullable List<String> next() throws IOException {
    for (afterGap = false; parser.nextToken() != null; afterGap = true) {
      cells.clear();
      boolean empty = true;
      line = parser.currentLocation().getLineNr();
      while (parser.nextToken() == JsonToken.VALUE_STRING) {
        String cell = parser.getText();
        cells.add(cell);
        empty = empty && cell.isBlank();
      }
      if (!empty || (keepsEmpty && cells.size() > 1)) {
        return cells;
      }
    }
    return null;
  }

  /** Whether an empty row was passed over before the last one. */
  boolean isAfterGap() {
    return afterGap;
  }

  long line() {
    return line;
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
