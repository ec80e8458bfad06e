package dev.silt.internal.report;

import static java.util.Objects.requireNonNull;

import dev.silt.pipeline.TableResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Draws the datasets from left to right, each in the column after those that it reads. */
final class Graph {
  private static final int WIDTH = 210;
  private static final int HEIGHT = 74;
  private static final int COLUMN = WIDTH + 46;
  private static final int ROW = HEIGHT + 18;
  private static final int MAX_NAME = 24;

  private Graph() {}

  private record Spot(int column, int row) {
    int x() {
      return column * COLUMN + 2;
    }

    int y() {
      return row * ROW + 2;
    }
  }

  /** Each dataset comes after those that it reads. */
  static Page of(List<TableResult> tables) {
    Map<String, Spot> spots = new HashMap<>();
    Set<Spot> taken = new HashSet<>();
    List<Page> lines = new ArrayList<>();
    for (TableResult table : tables) {
      List<Spot> inputs = table.reads().stream().map(spots::get).toList();
      Spot spot =
          new Spot(
              inputs.stream().mapToInt(Spot::column).max().orElse(-1) + 1,
              inputs.stream().mapToInt(Spot::row).min().orElse(0));
      while (!taken.add(spot)) {
        spot = new Spot(spot.column, spot.row + 1);
      }
      spots.put(table.name(), spot);
      for (Spot input : inputs) {
        // A line that passes a column keeps boxes out of its way.
        int row = input.row;
        IntStream.range(input.column + 1, spot.column)
            .forEach(column -> taken.add(new Spot(column, row)));
        lines.add(line(input, spot));
      }
    }
    int width = spots.values().stream().mapToInt(Spot::x).max().orElse(0) + WIDTH + 2;
    int height = spots.values().stream().mapToInt(Spot::y).max().orElse(0) + HEIGHT + 2;
    return Page.of(
            "svg",
            lines,
            tables.stream()
                .map(table -> box(table, requireNonNull(spots.get(table.name()))))
                .toList())
        .with(
            "width",
            width,
            "height",
            height,
            "role",
            "img",
            "aria-label",
            "The datasets and what they read");
  }

  private static Page line(Spot from, Spot to) {
    int start = from.y() + HEIGHT / 2;
    int end = to.y() + HEIGHT / 2;
    int bend = to.x() - (COLUMN - WIDTH);
    int middle = (bend + to.x()) / 2;
    return Page.of("path")
        .with(
            "d",
            "M%1$s %2$s H%3$s C%4$s %2$s %4$s %5$s %6$s %5$s m-6 -4 l6 4 l-6 4"
                .formatted(from.x() + WIDTH, start, bend, middle, end, to.x()));
  }

  private static Page box(TableResult table, Spot spot) {
    String name =
        table.name().length() > MAX_NAME
            ? table.name().substring(0, MAX_NAME - 1) + "\u2026"
            : table.name();
    long failed = table.expectations().stream().mapToLong(TableResult.Quality::failed).sum();
    boolean ran = !table.time().isZero();
    return Page.of(
            "g",
            Page.of("title", table.name()),
            Page.of("rect").with("width", WIDTH, "height", HEIGHT, "rx", 6),
            Page.of("text", name).with("x", 10, "y", 20, "class", "name"),
            Page.of(
                    "text",
                    table.kind()
                        + (table.kind().equals("view") ? "" : ", " + Report.word(table.state())))
                .with("x", 10, "y", 37),
            Page.of(
                    "text",
                    ran
                        ? Report.number(table.rows()) + " rows in " + Report.seconds(table.time())
                        : "")
                .with("x", 10, "y", 52),
            Page.of(
                    "text",
                    failed == 0
                        ? ""
                        : Report.number(failed)
                            + " violations, "
                            + Report.number(table.dropped())
                            + " dropped")
                .with("x", 10, "y", 67, "class", "warning"))
        .with(
            "class", table.state(), "transform", "translate(%s %s)".formatted(spot.x(), spot.y()));
  }
}
