package dev.silt.internal.ingest;

import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The columns that a sample of large files shows. The load surveys all records as it reads them, so
 * the guess holds only if a search beforehand would have found just the same.
 */
final class TypeGuess {
  private static final long MIN_BYTES = 4 << 20;
  private static final int SAMPLE_PIECES = 8;
  private static final int SAMPLE_RECORDS = 2000;

  final StructType columns;

  private final Discovery discovery;
  private final List<Piece> pieces;
  private final Map<Piece, Members> surveyed = new ConcurrentHashMap<>();

  TypeGuess(Discovery discovery, List<Piece> pieces, Workers workers) {
    this.discovery = discovery;
    this.pieces = pieces;
    List<Piece> sample = Piece.sample(pieces, SAMPLE_PIECES);
    columns =
        discovery.columns(
            workers.map(sample, piece -> discovery.survey(piece, SAMPLE_RECORDS)), new Findings());
  }

  /** To read small files twice costs less than a wrong guess may. */
  static boolean pays(List<Piece> pieces) {
    return pieces.stream().mapToLong(piece -> piece.text().bytes()).sum() >= MIN_BYTES;
  }

  Survey survey(Piece piece, Records records) {
    return discovery.start(piece, records);
  }

  /** Takes what was found in a piece that was read to its end. */
  void add(Piece piece, Members found) {
    surveyed.put(piece, found);
  }

  boolean holds(Findings findings) {
    return surveyed.size() == pieces.size()
        && columns.equals(discovery.columns(pieces.stream().map(surveyed::get).toList(), findings));
  }
}
