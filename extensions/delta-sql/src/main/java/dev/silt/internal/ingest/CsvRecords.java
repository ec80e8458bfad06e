package dev.silt.internal.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.silt.internal.expr.Text;
import dev.silt.internal.types.Values;
import dev.silt.io.FileInput;
import dev.silt.types.Primitive;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The records of a CSV file. An empty cell is NULL. */
final class CsvRecords implements Records {
  private static final Pattern TOTAL = Pattern.compile("(?i)((grand )?totals?|sum):?");

  private final TextFile file;
  private final CsvRows rows;
  private final Scalar scalar = new Scalar();
  private final CsvLayout layout;
  private final boolean trims;
  private final List<String> header = new ArrayList<>();
  private final @Nullable String nullValue;

  /** How many cells a row must have. The header's others are {@link #unnamed}. */
  private int width;

  private @Nullable List<String> pending;
  private List<String> row = List.of();
  private String lastStart = "";
  private @Nullable String flaw;
  private long skippedLines;

  /**
   * @param known the columns that the file is expected to have, which also name those of a file
   *     without a header
   */
  CsvRecords(TextFile file, List<String> known) throws IOException {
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
      layout = CsvLayout.of(file, text, skippedLines, known);
      CsvRow start = layout.header();
      trims =
          start != null && start.isSpaced() && options.text("sep", "delimiter", "header") == null;
      rows = new CsvRows(text, layout.separator(), trims, options);
      List<String> first = rows.next();
      while (first != null && (start == null || rows.line() < start.line())) {
        first = rows.next();
      }
      if (start != null && first != null) {
        checkTitles(start);
        readHeader(first, known);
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
    layout = first.layout;
    trims = first.trims;
    header.addAll(first.header);
    width = first.width;
    rows = new CsvRows(piece.open(), layout.separator(), trims, piece.options());
  }

  /** Where the file can be cut: nowhere, if there is more to its quotes than {@link Cuts} knows. */
  List<Long> cuts(FileInput bytes) throws IOException {
    FileOptions options = file.options();
    return trims
            || layout.separator() > 127
            || options.text("quote", "comment", "skipRows") != null
            || !Objects.equals(requireNonNullElse(options.character("escape"), '"'), '"')
        ? List.of()
        : Cuts.inCsv(bytes, layout.separator());
  }

  /** Tells of the rows that are passed over, and refuses to guess which is the header. */
  private void checkTitles(CsvRow start) {
    CsvHeader.Place place = layout.place();
    CsvRow top = layout.rows().get(0);
    if (!place.sure()) {
      throw file.malformed(
          top.line(),
          ("%s may be the header, or a title above the header %s on line %s. For a title, set the options skipRows to %s and header to true. "
                  + "For a header, set header to true, and quote the cells that hold a '%s'.")
              .formatted(
                  quoted(top), quoted(start), start.line(), start.line() - 1, layout.separator()));
    }
    Findings findings = file.options().findings();
    if (place.index() > 0) {
      findings.note(
          "%s: the rows above the header on line %s, starting with %s, were passed over as a title."
              .formatted(file.path(), start.line(), quoted(top)));
    }
    CsvRow rival = place.rival();
    if (rival != null) {
      findings.note(
          "%s: line %s was loaded as a row, though %s looks like a header. If it is one, set the option skipRows to %s."
              .formatted(file.path(), rival.line(), quoted(rival), rival.line() - 1));
    }
  }

  private String quoted(CsvRow sample) {
    return Values.abbreviate(spell(sample.cells().subList(0, CsvRow.width(sample.cells()))));
  }

  private void readHeader(List<String> first, List<String> known) {
    Optional<Boolean> given = file.options().flag("header");
    if (given.isEmpty() && !layout.named()) {
      throw file.malformed(
          line(),
          "the first row has numbers, so it may be data or a header. Say which with the option header.");
    }
    boolean named = given.orElse(true);
    width =
        named || !known.isEmpty()
            ? Math.max(CsvRow.width(first), named ? 0 : Math.min(known.size(), first.size()))
            : first.size();
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 0; i < first.size(); i++) {
      String name = named ? first.get(i).strip() : i < known.size() ? known.get(i) : "";
      header.add(name.isEmpty() ? "_c" + i : name);
      if (!taken.add(header.get(i))) {
        throw file.malformed(
            line(), "the header has the column `%s` twice. Rename one.".formatted(header.get(i)));
      }
    }
    pending = named ? null : first;
  }

  @Override
  public boolean next(BiConsumer<String, @Nullable Object> cells) throws IOException {
    List<String> next = pending != null ? pending : rows.next();
    pending = null;
    if (next == null) {
      noteTotal();
      return false;
    }
    row = next;
    lastStart = row.get(0);
    int size = row.size() > width ? Math.max(width, CsvRow.width(row)) : row.size();
    // A row that goes on past the header has a separator too many, which has moved its cells.
    boolean fits = size == width || (size > width && row.size() <= header.size());
    flaw =
        fits
            ? null
            : "the row has %s cells where the first has %s"
                .formatted(row.size(), size > width ? header.size() : width);
    if (!fits && !file.options().toleratesMalformed()) {
      throw file.malformed(
          line(), flaw + ". Correct it, or check the options sep, quote, escape and skipRows.");
    }
    int passed = fits ? size : file.options().dropsMalformed() ? 0 : Math.min(size, width);
    for (int i = 0; i < passed; i++) {
      String cell = row.get(i);
      cells.accept(
          header.get(i), cell.isEmpty() || cell.equals(nullValue) ? null : scalar.of(cell));
    }
    return true;
  }

  /** A spreadsheet's total would double the sum of a column, but it may be a record. */
  private void noteTotal() {
    if (file.end() == Long.MAX_VALUE && TOTAL.matcher(lastStart.strip()).matches()) {
      file.options()
          .findings()
          .note(
              "%s: the last row starts with %s. It was read as a record; if it sums up the others, delete it."
                  .formatted(file.path(), Values.abbreviate(lastStart)));
    }
  }

  @Override
  public @Nullable String flaw() {
    return flaw;
  }

  @Override
  public String text() {
    return spell(row);
  }

  private String spell(List<String> cells) {
    char separator = layout.separator();
    return cells.stream()
        .map(
            cell ->
                cell.chars().anyMatch(c -> c == separator || c == '"' || c == '\n' || c == '\r')
                    ? '"' + cell.replace("\"", "\"\"") + '"'
                    : cell)
        .collect(Collectors.joining(String.valueOf(separator)));
  }

  @Override
  public List<String> header() {
    return header;
  }

  @Override
  public List<String> unnamed() {
    return header.subList(width, header.size());
  }

  @Override
  public Points points() {
    return layout.points();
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
