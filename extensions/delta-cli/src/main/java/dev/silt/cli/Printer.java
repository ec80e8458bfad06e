package dev.silt.cli;

import static java.util.stream.Collectors.joining;

import dev.silt.Rows;
import dev.silt.internal.expr.Text;
import dev.silt.internal.ingest.JsonText;
import dev.silt.internal.util.Ahead;
import dev.silt.log.SiltConfig;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.Vector;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints rows as they come. */
record Printer(PrintWriter out, Format format) {
  /** A table's columns are as wide as its first so many rows need. */
  private static final int MEASURED_ROWS = 1000;

  enum Format {
    TABLE,
    CSV,
    /** One object a line. */
    JSON
  }

  void print(Rows rows) {
    StructType schema = rows.schema();
    if (schema.size() == 0) {
      return;
    }
    try (Stream<Batch> batches = rows.batches()) {
      // When the reader of a pipe has gone, reading on is in vain.
      Stream<Batch> wanted = batches.takeWhile(batch -> !out.checkError());
      if (format == Format.TABLE) {
        table(
            schema,
            wanted
                .flatMap(
                    batch -> IntStream.range(0, batch.size()).mapToObj(row -> cells(batch, row)))
                .iterator());
        return;
      }
      Iterator<Batch> each = wanted.iterator();
      try (Ahead<String> texts =
          Ahead.map(
              () -> each.hasNext() ? each.next() : null,
              Batch::byteSize,
              this::lines,
              SiltConfig.defaults().workers())) {
        // A query that fails at once prints nothing.
        String text = texts.next();
        if (format == Format.CSV) {
          out.println(schema.names().stream().map(Printer::csv).collect(joining(",")));
        }
        for (; text != null; text = texts.next()) {
          out.print(text);
        }
      }
    }
  }

  private String lines(Batch batch) {
    StringBuilder text = new StringBuilder();
    Vector objects = batch.asStruct();
    for (int row = 0; row < batch.size(); row++) {
      if (format == Format.JSON) {
        JsonText.append(objects, row, text);
      } else {
        text.append(String.join(",", cells(batch, row)));
      }
      text.append(System.lineSeparator());
    }
    return text.toString();
  }

  private String[] cells(Batch batch, int row) {
    String[] cells = new String[batch.columns().size()];
    Arrays.setAll(cells, column -> cell(batch.column(column), row));
    return cells;
  }

  private String cell(Vector column, int row) {
    if (column.isNull(row)) {
      return format == Format.CSV ? "" : "NULL";
    }
    String text =
        column.type() == Primitive.BINARY
            ? HexFormat.of().formatHex(((BytesVector) column).bytes(row))
            : column.type().isNested() ? JsonText.of(column, row) : Text.format(column, row);
    return format == Format.TABLE
        ? harmless(text)
        : column.type() == Primitive.STRING || column.type().isNested() ? csv(text) : text;
  }

  /** Text that a spreadsheet would run as a formula gets an apostrophe before it. */
  private static String csv(String text) {
    String plain =
        !text.isEmpty() && "=+-@\t\r".indexOf(text.charAt(0)) >= 0 && !text.matches("[+-]?[\\d.]*")
            ? "'" + text
            : text;
    boolean quoted = plain.isEmpty();
    for (int i = 0; i < plain.length() && !quoted; i++) {
      quoted = ",;\"\r\n\t".indexOf(plain.charAt(i)) >= 0;
    }
    return quoted ? '"' + plain.replace("\"", "\"\"") + '"' : plain;
  }

  /** The text without the control characters that a terminal would obey. */
  static String harmless(String text) {
    return text.codePoints().noneMatch(Character::isISOControl)
        ? text
        : text.codePoints()
            .mapToObj(
                c ->
                    c == '\n'
                        ? "\\n"
                        : c == '\t'
                            ? "\\t"
                            : Character.isISOControl(c)
                                ? "\\x" + HexFormat.of().toHexDigits((byte) c)
                                : Character.toString(c))
            .collect(joining());
  }

  private void table(StructType schema, Iterator<String[]> lines) {
    List<String[]> first = new ArrayList<>();
    first.add(schema.names().stream().map(Printer::harmless).toArray(String[]::new));
    while (first.size() <= MEASURED_ROWS && lines.hasNext()) {
      first.add(lines.next());
    }
    int[] widths =
        IntStream.range(0, schema.size())
            .map(column -> first.stream().mapToInt(line -> width(line[column])).max().orElse(0))
            .toArray();
    first.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toArray(String[]::new));
    Consumer<String[]> print =
        line ->
            out.println(
                IntStream.range(0, widths.length)
                    .mapToObj(
                        column -> {
                          String padding =
                              " ".repeat(Math.max(0, widths[column] - width(line[column])));
                          return schema.field(column).type().isNumeric()
                              ? padding + line[column]
                              : line[column] + padding;
                        })
                    .collect(joining("  "))
                    .stripTrailing());
    first.forEach(print);
    lines.forEachRemaining(print);
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
