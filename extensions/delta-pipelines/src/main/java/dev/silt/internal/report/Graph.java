package dev.silt.internal.report;

import static java.util.Objects.requireNonNull;

import dev.silt.pipeline.TableResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Draws the datasets from left to right, each in the column after those that it reads. */
final class Graph {
  private static final int WIDTH = 210;
  private static final int HEIGHT = 74;
  private static final int GAP = 46;
  private static final int COLUMN = WIDTH + GAP;
  private static final int ROW = HEIGHT + 18;
  private static final int MAX_NAME = 22;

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
        lines.add(line(input, spot));
      }
    }
    int width = spots.values().stream().mapToInt(Spot::x).max().orElse(0) + WIDTH + 2;
    int height = spots.values().stream().mapToInt(Spot::y).max().orElse(0) + ROW;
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

  /** A line that passes a column runs between the rows. */
  private static Page line(Spot from, Spot to) {
    int start = from.y() + HEIGHT / 2;
    int level = to.column == from.column + 1 ? start : from.y() + (HEIGHT + ROW) / 2;
    String way =
        level == start ? "" : curve(from.x() + WIDTH, start, level) + " H" + (to.x() - GAP);
    return Page.of("path")
        .with(
            "d",
            "M%s %s%s%s m-6 -4 l6 4 l-6 4"
                .formatted(
                    from.x() + WIDTH, start, way, curve(to.x() - GAP, level, to.y() + HEIGHT / 2)));
  }

  /** Across the gap between two columns. */
  private static String curve(int x, int fromY, int toY) {
    return " C%1$s %2$s %1$s %3$s %4$s %3$s".formatted(x + GAP / 2, fromY, toY, x + GAP);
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
                        ? Report.count(table.rows(), "row") + " in " + Report.seconds(table.time())
                        : "")
                .with("x", 10, "y", 52),
            Page.of(
                    "text",
                    failed == 0
                        ? ""
                        : Report.count(failed, "violation")
                            + ", "
                            + Report.number(table.dropped())
                            + " dropped")
                .with("x", 10, "y", 67, "class", "warning"))
        .with(
            "class", table.state(), "transform", "translate(%s %s)".formatted(spot.x(), spot.y()));
  }
}
