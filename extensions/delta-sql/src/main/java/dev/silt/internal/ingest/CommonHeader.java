package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.util.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The header that CSV files share. Where no table has columns yet, it tells a title from a header
 * as those would.
 */
final class CommonHeader {
  private static final int SAMPLE_FILES = 8;

  private CommonHeader() {}

  /** Empty unless some file's header is a row of another file too. */
  static List<String> of(
      List<TextFile> files, Supplier<List<TextFile>> neighbours, Workers workers) {
    List<CsvLayout> sample = new ArrayList<>(layouts(files, workers));
    if (sample.stream().noneMatch(layout -> layout.place().sure())) {
      sample.addAll(layouts(neighbours.get(), workers));
    }
    return sample.stream()
        .filter(layout -> layout.place().sure() && layout.named())
        .map(layout -> names(layout.rows().get(layout.place().index())))
        .filter(names -> count(names, sample) > 1)
        .max(Comparator.comparingLong(names -> count(names, sample)))
        .orElse(List.of());
  }

  private static long count(List<String> header, List<CsvLayout> files) {
    return files.stream()
        .filter(file -> file.rows().stream().map(CommonHeader::names).anyMatch(header::equals))
        .count();
  }

  private static List<String> names(CsvRow row) {
    return row.cells().stream().filter(cell -> !cell.isBlank()).map(String::strip).toList();
  }

  private static List<CsvLayout> layouts(List<TextFile> files, Workers workers) {
    return workers.map(Piece.sample(files, SAMPLE_FILES), CommonHeader::layout).stream()
        .flatMap(Optional::stream)
        .filter(layout -> !layout.rows().isEmpty())
        .toList();
  }

  private static Optional<CsvLayout> layout(TextFile file) {
    try (TextWindow text = file.open()) {
      return Optional.of(CsvLayout.of(file, text, 0, List.of()));
    } catch (IOException | InvalidValueException e) {
      // If the file is being loaded, its own reader says why.
      return Optional.empty();
    }
  }
}
