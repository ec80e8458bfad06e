package dev.silt.internal.ingest;

import dev.silt.sql.LoadReport;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;

/**
 * What the readers of some files have to tell. A query may read a file more than once, so nothing
 * counts twice. Thread-safe.
 */
public final class Findings implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_NOTES = 20;

  private final ConcurrentHashMap<String, Counts> pieces = new ConcurrentHashMap<>();
  private final ConcurrentSkipListSet<String> notes = new ConcurrentSkipListSet<>();

  private record Counts(long dropped, long nulled, long rescued) implements Serializable {}

  /** Takes a whole sentence for the result of the load. */
  public void note(String sentence) {
    notes.add(sentence);
  }

  /** Takes the counts of a piece that was read to its end. */
  void count(TextFile piece, long dropped, long nulled, long rescued) {
    if (dropped + nulled + rescued > 0) {
      pieces.put(piece.start() + " " + piece.path(), new Counts(dropped, nulled, rescued));
    }
  }

  /** Takes what a copy has found in another process. */
  public void add(Findings other) {
    pieces.putAll(other.pieces);
    notes.addAll(other.notes);
  }

  public LoadReport report() {
    return new LoadReport(
        pieces.values().stream().mapToLong(Counts::dropped).sum(),
        pieces.values().stream().mapToLong(Counts::nulled).sum(),
        pieces.values().stream().mapToLong(Counts::rescued).sum(),
        0,
        List.of(),
        List.of(),
        shownNotes());
  }

  /** There may be a note for each file, so those about columns come first. */
  private List<String> shownNotes() {
    Stream<String> first =
        notes.stream()
            .sorted(Comparator.comparing(note -> !note.matches("(?s)[A-Z][a-z]* .*")))
            .limit(MAX_NOTES);
    int more = notes.size() - MAX_NOTES;
    return (more <= 0
            ? first
            : Stream.concat(first, Stream.of("There are %s more notes.".formatted(more))))
        .toList();
  }
}
