package dev.silt.internal.ingest;

import dev.silt.internal.util.Failures;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A text file, or a part of a large one, that is parsed on its own. */
record Piece(TextFile text, Failures.Io<Records> parser) {
  /** {@code known} has the columns that a CSV file is expected to have. */
  static Piece whole(TextFile text, boolean json, List<String> known) {
    return new Piece(text, () -> json ? JsonLines.orRecords(text) : new CsvRecords(text, known));
  }

  /** The same, but a large file is cut. */
  static List<Piece> of(TextFile file, boolean json, List<String> known) {
    Function<TextFile, Piece> whole = text -> whole(text, json, known);
    try {
      if (json && file.canBeCut()) {
        return file.pieces(Cuts::inJson).stream().map(whole).toList();
      }
      // Cutting CSV reads it all, which would download a remote file twice.
      if (json || file.storage().isRemote() || !file.canBeCut()) {
        return List.of(whole.apply(file));
      }
      try (CsvRecords first = new CsvRecords(file, known)) {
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
