package dev.silt.internal.ingest;

import dev.silt.internal.util.Failures;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A text file, or a part of a large one, that is parsed on its own. */
record Piece(TextFile text, Failures.Io<Records> parser) {
  /** {@code positional} names the columns of a CSV file that has no header. */
  static List<Piece> of(TextFile file, boolean json, List<String> positional) {
    Function<TextFile, Piece> whole =
        text ->
            new Piece(
                text, () -> json ? JsonLines.orRecords(text) : new CsvRecords(text, positional));
    try {
      if (json && file.canBeCut()) {
        return file.pieces(Cuts::inJson).stream().map(whole).toList();
      }
      // Cutting CSV reads it all, which would download a remote file twice.
      if (json || !file.canBeCut() || file.storage().isRemote()) {
        return List.of(whole.apply(file));
      }
      try (CsvRecords first = new CsvRecords(file, positional)) {
        return file.pieces(first::cuts).stream()
            .map(
                text ->
                    text.start() == 0
                        ? whole.apply(text)
                        : new Piece(text, () -> new CsvRecords(text, first)))
            .toList();
      }
    } catch (IOException e) {
      throw file.failure(1, e);
    }
  }

  /** Folders named {@code column=value} give columns too. */
  Records open() {
    try {
      Map<String, String> folders = text.found().partition();
      return folders.isEmpty() ? parser.run() : new FolderRecords(parser.run(), folders);
    } catch (IOException e) {
      throw text.failure(1, e);
    }
  }
}
