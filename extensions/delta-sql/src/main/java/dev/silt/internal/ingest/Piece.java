package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.util.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A text file, or a part of a large one, that is parsed on its own. */
record Piece(TextFile text, Parser parser) {
  /** Starts to read a file, or any piece of it. */
  interface Parser {
    Records open(TextFile text) throws IOException;
  }

  /** {@code known} has the columns that a CSV file is expected to have. */
  static Piece whole(TextFile text, boolean json, List<String> known) {
    return new Piece(text, json ? JsonRecords::of : file -> CsvRecords.of(file, known));
  }

  /** The same, but a large file is cut. The cuts in CSV are guesses; see {@link #proven}. */
  static List<Piece> of(TextFile file, boolean json, List<String> known) {
    Piece whole = whole(file, json, known);
    // To prove the cuts ahead would download a remote file twice.
    boolean costly = !json && file.storage().isRemote() && file.options().guesses() == null;
    try {
      if (costly || !file.canBeCut()) {
        return List.of(whole);
      } else if (json) {
        List<TextFile> pieces = file.pieces(Cuts.in(file, Cuts::inJson));
        pieces.forEach(TextFile::proveEnd);
        return pieces.stream().map(text -> new Piece(text, whole.parser)).toList();
      }
      try (CsvRecords first = CsvRecords.of(file, known)) {
        Parser parser = text -> text.start() == 0 ? whole.parser.open(text) : first.later(text);
        return file.pieces(first.cuts()).stream().map(text -> new Piece(text, parser)).toList();
      }
    } catch (IOException e) {
      throw file.failure(1, e);
    }
  }

  /**
   * Reads the pieces that are not known to end with a record. The first that does not takes in the
   * rest of its file.
   */
  static List<Piece> proven(List<Piece> pieces, Workers workers) {
    workers.forEach(pieces.size(), i -> pieces.get(i).tryToProve());
    List<Piece> proven = new ArrayList<>();
    boolean joined = false;
    for (Piece piece : pieces) {
      joined &= piece.text.start() > 0;
      if (!joined) {
        joined = !piece.text.hasProvenEnd();
        proven.add(joined ? new Piece(piece.text.toEnd(), piece.parser) : piece);
      }
    }
    return proven;
  }

  private void tryToProve() {
    if (!text.hasProvenEnd()) {
      try (Records records = parser.open(text)) {
        while (records.next((name, value) -> {})) {
          // Reading them is all.
        }
      } catch (IOException | InvalidValueException expected) {
        // If the fault is not in the cut, the piece's reader will meet it again.
      }
    }
  }

  /** Folders named {@code column=value} give columns too. */
  Records open() {
    try {
      Map<String, String> folders = text.found().partition();
      return folders.isEmpty() ? parser.open(text) : new FolderRecords(parser.open(text), folders);
    } catch (IOException e) {
      throw text.failure(1, e);
    }
  }
}
