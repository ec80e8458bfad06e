package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.util.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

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

  /**
   * The same, but a large file is cut. The cuts in CSV or an array are guesses; see {@link
   * #proven}.
   */
  static List<Piece> of(TextFile file, boolean json, List<String> known) {
    Piece whole = whole(file, json, known);
    try {
      if (!file.canBeCut()) {
        return List.of(whole);
      } else if (json && !JsonRecords.isArray(file)) {
        List<Piece> pieces = whole.cut(Cuts.in(file, Cuts::inJson), whole.parser);
        pieces.forEach(piece -> piece.text.proveEnd());
        return pieces;
      } else if (file.storage().isRemote() && file.options().guesses() == null) {
        // To prove the cuts ahead would download the file twice.
        return List.of(whole);
      } else if (json) {
        return whole.cut(Cuts.in(file, Cuts::inArray), JsonRecords::ofArray);
      }
      try (CsvRecords first = CsvRecords.of(file, known)) {
        return whole.cut(
            first.cuts(), text -> text.start() == 0 ? whole.parser.open(text) : first.later(text));
      }
    } catch (IOException e) {
      throw file.failure(1, e);
    }
  }

  private List<Piece> cut(List<Long> cuts, Parser ofPieces) {
    return text.pieces(cuts).stream().map(piece -> new Piece(piece, ofPieces)).toList();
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
        while (records.next(name -> Records.Taker.NONE)) {
          // Reading them is all.
        }
      } catch (IOException | InvalidValueException expected) {
        // If the fault is not in the cut, the piece's reader will meet it again.
      }
    }
  }

  /** At most so many of some, evenly spread from the first to the last. */
  static <T> List<T> sample(List<T> all, int most) {
    return all.size() <= most
        ? all
        : IntStream.range(0, most)
            .mapToObj(i -> all.get((int) ((all.size() - 1L) * i / (most - 1))))
            .toList();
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
