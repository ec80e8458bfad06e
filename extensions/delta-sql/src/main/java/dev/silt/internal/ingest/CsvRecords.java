package dev.silt.internal.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.silt.internal.expr.Text;
import dev.silt.io.FileInput;
import dev.silt.types.Primitive;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The records of a CSV file. An empty cell is NULL. */
final class CsvRecords implements Records {
  private final TextFile file;
  private final CsvRows rows;
  private final Scalar scalar = new Scalar();
  private final char separator;
  private final boolean trims;
  private final List<String> header = new ArrayList<>();
  private final @Nullable String nullValue;
  private @Nullable List<String> pending;
  private long skippedLines;

  /** {@code positional} names the columns of a file that has no header. */
  CsvRecords(TextFile file, List<String> positional) throws IOException {
    this.file = file;
    FileOptions options = file.options();
    nullValue = options.text("nullValue");
    BufferedReader text = file.open();
    try {
      long skipRows =
          (Long) Text.parse(requireNonNullElse(options.text("skipRows"), "0"), Primitive.LONG);
      while (skippedLines < skipRows && text.readLine() != null) {
        skippedLines++;
      }
      CsvLayout layout = CsvLayout.of(file, text);
      separator = layout.separator();
      trims = layout.spaced() && options.text("sep", "delimiter", "header") == null;
      rows = new CsvRows(text, separator, trims, options);
      for (int row = 0; row <= layout.skipped(); row++) {
        pending = rows.next();
      }
      if (pending != null) {
        readHeader(pending, positional);
      }
    } catch (IOException | RuntimeException e) {
      text.close();
      throw e;
    }
  }

  /** A later piece of a file. */
  CsvRecords(TextFile piece, CsvRecords first) throws IOException {
    file = piece;
    nullValue = first.nullValue;
    separator = first.separator;
    trims = first.trims;
    header.addAll(first.header);
    rows = new CsvRows(piece.open(), separator, trims, piece.options());
  }

  /** Where the file can be cut: nowhere, if there is more to its quotes than {@link Cuts} knows. */
  List<Long> cuts(FileInput bytes) throws IOException {
    FileOptions options = file.options();
    return trims
            || separator > 127
            || options.text("quote", "comment", "skipRows") != null
            || !Objects.equals(requireNonNullElse(options.character("escape"), '"'), '"')
        ? List.of()
        : Cuts.inCsv(bytes, separator);
  }

  private void readHeader(List<String> first, List<String> positional) {
    Optional<Boolean> given = file.options().flag("header");
    if (given.isEmpty() && !CsvLayout.isHeader(first)) {
      throw file.malformed(
          line(),
          "the first row has numbers, so it may be data or a header. Say which with the option header.");
    }
    // A separator at the end of each line starts no column.
    int width =
        first.size() - (given.orElse(true) && first.get(first.size() - 1).isBlank() ? 1 : 0);
    for (int i = 0; i < width; i++) {
      String name =
          given.orElse(true)
              ? first.get(i).strip()
              : i < positional.size() ? positional.get(i) : "";
      if (header.stream().anyMatch(name::equalsIgnoreCase)) {
        throw file.malformed(
            line(), "the header has the column `%s` twice. Rename one.".formatted(name));
      }
      header.add(name.isEmpty() ? "_c" + i : name);
    }
    pending = given.orElse(true) ? null : first;
  }

  @Override
  public boolean next(BiConsumer<String, @Nullable Object> cells) throws IOException {
    List<String> row = pending != null ? pending : rows.next();
    pending = null;
    while (row != null && !fits(row) && file.options().isMode("dropMalformed")) {
      row = rows.next();
    }
    if (row != null && !fits(row) && !file.options().isMode("permissive")) {
      throw file.malformed(
          line(),
          "the row has %s cells where the first has %s. Correct it, or check the options sep, quote, escape and skipRows."
              .formatted(row.size(), header.size()));
    }
    for (int i = 0; row != null && i < Math.min(row.size(), header.size()); i++) {
      String cell = row.get(i);
      cells.accept(
          header.get(i), cell.isEmpty() || cell.equals(nullValue) ? null : scalar.of(cell));
    }
    return row != null;
  }

  private boolean fits(List<String> row) {
    return row.size() == header.size()
        || (row.size() > header.size()
            && row.stream().skip(header.size()).allMatch(String::isEmpty));
  }

  @Override
  public List<String> header() {
    return header;
  }

  @Override
  public long line() {
    return skippedLines + rows.line();
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
