package dev.silt.internal.ingest;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How a CSV file is laid out, judged by its first rows.
 *
 * @param skipped how many rows that are not empty come before the header or the data
 * @param regular the share of the rows that have {@code width} cells
 * @param spaced whether the header has a space after each separator
 */
record CsvLayout(char separator, int skipped, int width, double regular, boolean spaced) {
  private static final int SAMPLE_ROWS = 100;
  private static final int SAMPLE_CHARACTERS = 1 << 18;
  private static final int MAX_TITLE_ROWS = 10;
  private static final Pattern DATA = Pattern.compile("\\s*[+-]?\\d[\\d.,:/ -]*");

  /**
   * Parses the start with each usual separator, takes the one that splits the rows most evenly, and
   * leaves the text where it was. DuckDB's sniffer would not do: it takes the comma, and the header
   * for a title, if the cells of a file with semicolons hold lists.
   */
  static CsvLayout of(TextFile file, BufferedReader text) throws IOException {
    char[] start =
        new char
            [file.isGzipped()
                ? SAMPLE_CHARACTERS
                : (int) Math.min(SAMPLE_CHARACTERS, file.bytes() + 1)];
    text.mark(start.length + 1);
    int length = 0;
    for (int read = text.read(start);
        read > 0;
        read = text.read(start, length, start.length - length)) {
      length += read;
    }
    text.reset();
    String sample = new String(start, 0, length);
    if (sample.indexOf('\0') >= 0 && file.options().encoding() == null) {
      throw new CharacterCodingException();
    }
    Character given = file.options().character("sep", "delimiter");
    List<CsvLayout> layouts = new ArrayList<>();
    for (char separator : (given == null ? ",;\t|" : given.toString()).toCharArray()) {
      layouts.add(
          of(
              separator,
              rows(sample, length == start.length, separator, file.options()),
              file.options()));
    }
    layouts.sort(
        Comparator.comparing((CsvLayout layout) -> layout.width > 1 && layout.regular >= 0.5)
            .thenComparing(layout -> layout.width > 1 ? layout.regular : 0)
            .thenComparing(CsvLayout::width)
            .reversed());
    CsvLayout best = layouts.get(0);
    if (layouts.size() > 1
        && best.width > 1
        && best.width == layouts.get(1).width
        && best.regular == layouts.get(1).regular) {
      throw file.malformed(
          1,
          "both '%s' and '%s' could be the separator. Name it in the option sep."
              .formatted(best.separator, layouts.get(1).separator));
    }
    return best;
  }

  private static List<List<String>> rows(
      String sample, boolean cut, char separator, FileOptions options) {
    List<List<String>> rows = new ArrayList<>();
    try (CsvRows reader =
        new CsvRows(new BufferedReader(new StringReader(sample)), separator, false, options)) {
      for (List<String> row = reader.next();
          row != null && rows.size() < SAMPLE_ROWS;
          row = reader.next()) {
        rows.add(List.copyOf(row));
      }
      return cut && rows.size() > 1 && rows.size() < SAMPLE_ROWS
          ? rows.subList(0, rows.size() - 1)
          : rows;
    } catch (IOException e) {
      // A wrong separator breaks quoted cells. If it is the right one, reading the file says where.
      rows.add(List.of());
      return rows;
    }
  }

  private static CsvLayout of(char separator, List<List<String>> rows, FileOptions options) {
    int width =
        rows.stream()
            .collect(Collectors.groupingBy(List::size, Collectors.counting()))
            .entrySet()
            .stream()
            .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry::getKey))
            .map(Map.Entry::getKey)
            .orElse(0);
    int titles = 0;
    // An option that places the header means what it says.
    while (options.text("header", "skipRows") == null
        && titles < Math.min(MAX_TITLE_ROWS, rows.size() - 1)
        && isTitle(rows.get(titles), width)) {
      titles++;
    }
    titles =
        titles < rows.size() && rows.get(titles).size() == width && isHeader(rows.get(titles))
            ? titles
            : 0;
    return new CsvLayout(
        separator,
        titles,
        titles < rows.size() ? Math.max(rows.get(titles).size(), 1) : 0,
        (double) rows.stream().filter(row -> row.size() == width).count()
            / Math.max(1, rows.size()),
        titles < rows.size()
            && rows.get(titles).size() > 1
            && rows.get(titles).stream().skip(1).allMatch(cell -> cell.startsWith(" ")));
  }

  /**
   * A spreadsheet pads a title with empty cells. A row of names that is nearly as wide as the
   * others may be the header.
   */
  private static boolean isTitle(List<String> row, int width) {
    return width > 1
        && ((row.size() < width && (2 * row.size() < width || !isHeader(row)))
            || row.stream().skip(1).allMatch(String::isBlank));
  }

  /** A header has names, and no numbers or dates. */
  static boolean isHeader(List<String> row) {
    return row.stream().noneMatch(cell -> DATA.matcher(cell).matches());
  }
}
