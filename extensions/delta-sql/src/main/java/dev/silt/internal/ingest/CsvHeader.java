package dev.silt.internal.ingest;

import dev.silt.internal.ingest.CsvRow.Kind;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header among the first rows of a CSV file. A row is passed over as a title only on
 * evidence: the header has the names of known columns, follows an empty row, or stands above
 * columns of numbers or dates.
 */
final class CsvHeader {
  private static final int MAX_TITLE_ROWS = 30;
  private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");
  private static final Pattern REMARK = Pattern.compile("#.*|.*:( .*)?");

  private final List<CsvRow> rows;
  private final Set<String> known;

  /**
   * The header's place among the rows.
   *
   * @param sure false if the first row could be the header just as well
   * @param rival a later row that is taken for a record, though it looks like a header
   */
  record Place(int index, boolean sure, @Nullable CsvRow rival) {
    static final Place FIRST = new Place(0, true, null);
  }

  /** There must be a row at least. */
  CsvHeader(List<CsvRow> rows, List<String> knownColumns) {
    this.rows = rows;
    known = knownColumns.stream().map(ColumnNames::bare).collect(Collectors.toSet());
  }

  Place find() {
    int named = byKnownNames();
    if (named >= 0) {
      return new Place(named, recordsAbove(named) <= (rows.get(named).afterGap() ? 1 : 0), null);
    }
    int start = candidates(0).filter(this::startsTable).findFirst().orElse(0);
    int later =
        candidates(start + 1)
            .filter(row -> followsGap(row) || !rows.get(row).fits(rows.get(start)))
            .filter(row -> startsTable(row) && standsOut(row))
            .findFirst()
            .orElse(-1);
    if (later < 0 || standsOut(start)) {
      return at(start, start + 3 < rows.size() && standsOut(start + 1) ? start + 1 : -1);
    } else if (later > start + 1
        && hasNames(start)
        && !rows.get(start + 1).afterGap()
        && isLikeRecord(start + 1, later)) {
      return at(start, later);
    }
    return new Place(
        later,
        (followsGap(later) || hasOnlyRemarksAbove(later)) && hasOnlyTitlesAbove(later),
        null);
  }

  /**
   * For a user who says that there is a header. It is the first row, unless that has no names for
   * the cells below, and an empty row sets it apart from a header that has.
   */
  Place findStated() {
    int width = CsvRow.width(rows.get(0).cells());
    if (below(0).stream().allMatch(row -> CsvRow.width(row.cells()) <= width)) {
      return Place.FIRST;
    }
    Place found = find();
    return !found.sure || found.index == 0
        ? Place.FIRST
        : rows.get(found.index).afterGap() ? found : new Place(0, true, rows.get(found.index));
  }

  /** The header of a table that starts at a row; {@code rival} may be -1. */
  private Place at(int start, int rival) {
    CsvRow other = rival < 0 ? null : rows.get(rival);
    if (start == 0) {
      return new Place(0, true, other);
    } else if (hasNames(start)) {
      // Commas with a space after them may be prose, in the one column that the first row names.
      boolean apart =
          (rows.get(start).isSpaced() && rows.get(0).cells().size() == 1)
              ? followsGap(start) && standsOut(start)
              : followsGap(start) || standsOut(start);
      return new Place(
          start, (apart || hasOnlyRemarksAbove(start)) && hasOnlyTitlesAbove(start), other);
    } else if (followsGap(start) || !isLikeRecord(start, start)) {
      return new Place(start, false, null);
    }
    // The records start here, so the row above may be a header that names few of its columns.
    int above = start - 1;
    return above > 0 && hasNames(above) && rows.get(start).fits(rows.get(above))
        ? new Place(above, followsGap(above) && hasOnlyTitlesAbove(above), null)
        : Place.FIRST;
  }

  /** Whether a row has no numbers or dates, but for years and the names of known columns. */
  boolean hasNames(int index) {
    CsvRow row = rows.get(index);
    int[] columns =
        IntStream.range(0, row.cells().size())
            .filter(column -> row.hasDigitsAt(column) && !isKnown(row.cells().get(column)))
            .toArray();
    return columns.length == 0 || namesYears(index, columns);
  }

  /** Whether some cells are years in order, and the cells below them are mostly not. */
  private boolean namesYears(int index, int[] columns) {
    CsvRow row = rows.get(index);
    if (columns.length < 2 || !IntStream.of(columns).allMatch(column -> isYear(row, column))) {
      return false;
    }
    int[] years = IntStream.of(columns).map(i -> Integer.parseInt(row.cell(i))).toArray();
    int step = years[1] - years[0];
    long yearsBelow =
        below(index).stream()
            .mapToLong(other -> IntStream.of(columns).filter(i -> isYear(other, i)).count())
            .sum();
    return (years.length > 2 || Math.abs(step) == 1)
        && IntStream.range(1, years.length).allMatch(i -> (years[i] - years[i - 1]) * step > 0)
        && 4 * yearsBelow < (long) columns.length * below(index).size();
  }

  private static boolean isYear(CsvRow row, int column) {
    return YEAR.matcher(row.cell(column)).matches();
  }

  /** The first row that names the most known columns and few others, or -1. */
  private int byKnownNames() {
    int best = -1;
    long most = 0;
    for (int index = 0; index < Math.min(rows.size(), MAX_TITLE_ROWS + 1); index++) {
      CsvRow row = rows.get(index);
      long matches = row.cells().stream().filter(this::isKnown).count();
      if (matches > most) {
        best = 2 * matches > row.filled() ? index : -1;
        most = matches;
        if (startsTable(index)) {
          break;
        }
      }
    }
    return best;
  }

  private boolean isKnown(String cell) {
    return !known.isEmpty() && known.contains(ColumnNames.bare(cell));
  }

  private IntStream candidates(int from) {
    return IntStream.range(from, Math.min(rows.size(), MAX_TITLE_ROWS + 1));
  }

  private List<CsvRow> below(int index) {
    return rows.subList(index + 1, rows.size());
  }

  /**
   * Whether the rows below mostly have a row's width, and it fills most of the cells that they do.
   * A spreadsheet pads a title with empty cells.
   */
  private boolean startsTable(int index) {
    CsvRow row = rows.get(index);
    List<CsvRow> fitting = below(index).stream().filter(other -> other.fits(row)).toList();
    int filled = row.filled();
    return filled > 0
        && 2 * fitting.size() >= below(index).size()
        && (2 * filled > row.cells().size()
            || fitting.stream().allMatch(other -> other.filled() < 2 * filled));
  }

  /** Some programs end every row with an empty one, which then sets nothing apart. */
  private boolean followsGap(int index) {
    return rows.get(index).afterGap() && index + 1 < rows.size() && !rows.get(index + 1).afterGap();
  }

  /** Whether a row has names, and one of them at least is above numbers or dates. */
  private boolean standsOut(int index) {
    CsvRow row = rows.get(index);
    return hasNames(index)
        && IntStream.range(0, row.cells().size())
            .anyMatch(
                column ->
                    isYear(row, column)
                        || (row.kind(column) == Kind.TEXT && isValue(kindBelow(index, column))));
  }

  private static boolean isValue(Kind kind) {
    return kind == Kind.NUMBER || kind == Kind.DATE;
  }

  /**
   * The kind that nearly all the values of a column have, or else TEXT. A footer may differ, and
   * the header may be repeated.
   */
  private Kind kindBelow(int index, int column) {
    List<Kind> kinds =
        below(index).stream()
            .filter(row -> !row.cell(column).equals(rows.get(index).cell(column)))
            .map(row -> row.kind(column))
            .filter(kind -> kind != Kind.MISSING)
            .toList();
    return Stream.of(Kind.NUMBER, Kind.DATE)
        .filter(
            kind -> !kinds.isEmpty() && 10 * Collections.frequency(kinds, kind) >= 9 * kinds.size())
        .findFirst()
        .orElse(Kind.TEXT);
  }

  /** Whether a row could be one of the records below a header. */
  private boolean isLikeRecord(int index, int header) {
    CsvRow row = rows.get(index);
    if (!row.fits(rows.get(header)) || 2 * row.filled() <= rows.get(header).filled()) {
      return false;
    }
    int[] typed =
        IntStream.range(0, row.cells().size()).filter(i -> isValue(kindBelow(header, i))).toArray();
    int[] given = IntStream.of(typed).filter(i -> row.kind(i) != Kind.MISSING).toArray();
    return (typed.length == 0 || given.length > 0)
        && IntStream.of(given).allMatch(i -> row.kind(i) == kindBelow(header, i));
  }

  private long recordsAbove(int header) {
    return IntStream.range(0, header).filter(row -> isLikeRecord(row, header)).count();
  }

  /** Whether the rows above a header are neither records like those below, nor another table. */
  private boolean hasOnlyTitlesAbove(int header) {
    int filled = rows.get(header).filled();
    for (int index = 0; index < header; index++) {
      CsvRow row = rows.get(index);
      int end = index + 1;
      while (end < header && !rows.get(end).afterGap() && rows.get(end).filled() == row.filled()) {
        end++;
      }
      boolean asWide = row.filled() == filled && row.fits(rows.get(header));
      boolean close = asWide || (row.filled() > 1 && !rows.get(header).afterGap());
      // Two cells may be a label and its value.
      boolean table =
          end > index + 2
              && (row.filled() > 2
                  || new CsvHeader(rows.subList(index, end), List.of()).standsOut(0));
      if (table || (asWide && end > index + 1) || (close && below(header).size() < 2)) {
        return false;
      }
    }
    return !standsOut(header) || recordsAbove(header) == 0;
  }

  private boolean hasOnlyRemarksAbove(int header) {
    return rows.subList(0, header).stream().allMatch(row -> REMARK.matcher(row.cell(0)).matches());
  }
}
