package dev.silt.internal.ingest;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a CSV file is laid out, judged by its first rows.
 *
 * @param rows the first rows that are not empty
 * @param place where among them the header is; in a file without one, the first record
 * @param named whether that row looks like a header
 * @param fitting how many rows from there on have its width
 */
record CsvLayout(
    char separator, List<CsvRow> rows, CsvHeader.Place place, boolean named, long fitting) {
  private static final int SAMPLE_ROWS = 100;
  private static final int SAMPLE_CHARACTERS = 1 << 18;

  /** The first line of a file that tells Excel its separator. */
  private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=(.)\"?\\R");

  /**
   * Parses the start with each usual separator, takes the one that splits the rows most evenly, and
   * leaves the text where it was. DuckDB's sniffer would not do: it takes the comma, and the header
   * for a title, if the cells of a file with semicolons hold lists.
   *
   * @param skipped how many lines of the file come before the text
   * @param known the names of the columns that the file is expected to have
   */
  static CsvLayout of(TextFile file, BufferedReader text, long skipped, List<String> known)
      throws IOException {
    FileOptions options = file.options();
    int limit =
        file.isGzipped() ? SAMPLE_CHARACTERS : (int) Math.min(SAMPLE_CHARACTERS, file.bytes() + 1);
    String sample = peek(text, limit);
    int nul = sample.indexOf('\0');
    if (nul >= 0 && options.encoding() == null) {
      throw file.malformed(
          skipped + sample.substring(0, nul + 1).lines().count(),
          "the text has a NUL, as UTF-16 without a byte order mark does. Correct it, or name its encoding in the option encoding, such as UTF-16LE.");
    }
    Matcher stated = SEPARATOR_LINE.matcher(sample);
    boolean states = stated.lookingAt();
    Character given = options.character("sep", "delimiter");
    String separators = given != null ? given.toString() : states ? stated.group(1) : ",;\t|";
    List<CsvLayout> layouts = new ArrayList<>();
    for (int i = 0; i < separators.length(); i++) {
      char separator = separators.charAt(i);
      if (layouts.isEmpty() || sample.indexOf(separator) >= 0) {
        List<CsvRow> rows =
            rows(
                states ? "\n" + sample.substring(stated.end()) : sample,
                sample.length() == limit,
                separator,
                options);
        layouts.add(of(separator, rows, options, known));
      }
    }
    Comparator<CsvLayout> merit =
        Comparator.comparing((CsvLayout layout) -> layout.width() > 1 && layout.isWhole())
            .thenComparing(layout -> layout.width() > 1 ? layout.regularity() : 0)
            .thenComparing(CsvLayout::width);
    layouts.sort(merit.reversed());
    CsvLayout best = layouts.get(0);
    if (layouts.size() > 1 && best.width() > 1 && merit.compare(best, layouts.get(1)) == 0) {
      throw file.malformed(
          skipped + 1,
          "both '%s' and '%s' could be the separator. Name it in the option sep."
              .formatted(best.separator, layouts.get(1).separator));
    }
    return best;
  }

  private static String peek(BufferedReader text, int limit) throws IOException {
    char[] start = new char[limit];
    text.mark(limit + 1);
    int length = 0;
    for (int read = text.read(start); read > 0; read = text.read(start, length, limit - length)) {
      length += read;
    }
    text.reset();
    return new String(start, 0, length);
  }

  private static List<CsvRow> rows(
      String sample, boolean cut, char separator, FileOptions options) {
    List<CsvRow> rows = new ArrayList<>();
    long line = 0;
    try (CsvRows reader =
        new CsvRows(new BufferedReader(new StringReader(sample)), separator, false, options)) {
      boolean gap = false;
      for (List<String> row = reader.next();
          row != null && rows.size() < SAMPLE_ROWS;
          row = reader.next()) {
        line = reader.line();
        boolean empty = CsvRow.width(row) == 0 && options.flag("header").orElse(true);
        if (!empty) {
          rows.add(new CsvRow(List.copyOf(row), line, gap || reader.isAfterGap()));
        }
        gap = empty;
      }
      return cut && rows.size() > 1 && rows.size() < SAMPLE_ROWS
          ? rows.subList(0, rows.size() - 1)
          : rows;
    } catch (IOException e) {
      // A wrong separator breaks quoted cells. If it is the right one, reading the file says where.
      if (!cut || rows.isEmpty()) {
        rows.add(new CsvRow(List.of(), rows.isEmpty() ? 0 : line + 1, false));
      }
      return rows;
    }
  }

  private static CsvLayout of(
      char separator, List<CsvRow> rows, FileOptions options, List<String> known) {
    if (rows.isEmpty()) {
      return new CsvLayout(separator, rows, CsvHeader.Place.FIRST, true, 0);
    }
    CsvHeader search = new CsvHeader(rows, known);
    Optional<Boolean> stated = options.flag("header");
    CsvHeader.Place place =
        options.text("skipRows") != null || !stated.orElse(true)
            ? CsvHeader.Place.FIRST
            : stated.isPresent() ? search.findStated() : search.find();
    CsvRow header = rows.get(place.index());
    return new CsvLayout(
        separator,
        rows,
        place,
        search.hasNames(place.index()),
        rows.stream().skip(place.index()).filter(row -> row.fits(header)).count());
  }

  /** Null in a file without rows. */
  @Nullable CsvRow header() {
    return rows.isEmpty() ? null : rows.get(place.index());
  }

  private int width() {
    return rows.isEmpty() ? 0 : rows.get(place.index()).cells().size();
  }

  /** Whether it accounts for every row. */
  private boolean isWhole() {
    return place.sure() && place.index() + fitting == rows.size();
  }

  private double regularity() {
    return (double) fitting / rows.size();
  }

  Points points() {
    return Points.of(separator, rows.subList(place.index(), rows.size()));
  }
}
