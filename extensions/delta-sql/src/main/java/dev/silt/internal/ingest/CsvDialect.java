package dev.silt.internal.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.silt.errors.UnsupportedFeatureException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The characters that give CSV text its shape.
 *
 * @param quote 0 for none
 * @param escape 0 if quotes are only doubled
 * @param trims whether the spaces around a cell are no part of it
 * @param keepsEmpty whether a row of separators alone counts
 */
record CsvDialect(
    char separator, char quote, char escape, boolean comments, boolean trims, boolean keepsEmpty) {
  static CsvDialect of(char separator, boolean trims, FileOptions options) {
    Character comment = options.character("comment");
    if (comment != null && comment != '#') {
      throw new UnsupportedFeatureException(
          "Only # can start a comment. Use skipRows, or take the comments out.");
    }
    char quote = requireNonNullElse(options.character("quote"), '"');
    char escape = requireNonNullElse(options.character("escape"), quote);
    return new CsvDialect(
        separator,
        quote,
        escape == quote ? 0 : escape,
        comment != null,
        trims,
        options.text("mode", "badRecordsPath") != null);
  }

  /** Writes a row as Spark would, but with this separator. */
  String spell(List<String> cells) {
    return cells.stream()
        .map(
            cell ->
                cell.chars().anyMatch(c -> c == separator || c == '"' || TextWindow.isLineBreak(c))
                    ? '"' + cell.replace("\"", "\"\"") + '"'
                    : cell)
        .collect(Collectors.joining(String.valueOf(separator)));
  }
}
