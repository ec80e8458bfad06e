package dev.silt.internal.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.silt.internal.util.Names;
import dev.silt.pipeline.PipelineResult;
import dev.silt.pipeline.TableResult;
import dev.silt.sql.LoadReport;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run as one HTML page, which needs no other file and no script. */
public final class Report {
  private static final String STYLE =
      """
      body { font: 14px system-ui, sans-serif; margin: 24px; color: #1f2328 }
      h1 { margin: 0 } h2 { margin: 24px 0 8px }
      .graph { overflow-x: auto }
      path { fill: none; stroke: #6e7781; stroke-width: 1.5 }
      rect { fill: #f6f8fa; stroke: #8c959f; stroke-width: 1.5 }
      text { font-size: 12px; fill: #424a53 } text.name { font-size: 14px; font-weight: 600; fill: #1f2328 } text.warning { fill: #9a6700 }
      .UPDATED rect, .RECOMPUTED rect { fill: #dafbe1; stroke: #1a7f37 }
      .FAILED rect { fill: #ffebe9; stroke: #cf222e } .BLOCKED rect { fill: #fff8c5; stroke: #9a6700 } .NOT_RUN rect { stroke-dasharray: 4 }
      table { border-collapse: collapse } th, td { padding: 4px 12px; border-bottom: 1px solid #d0d7de; text-align: left }
      .number { text-align: right; font-variant-numeric: tabular-nums }
      pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #ffebe9; padding: 12px; border-radius: 6px }
      """;

  private Report() {}

  public static String of(String pipeline, long run, Instant started, PipelineResult result) {
    List<TableResult> tables = result.tables();
    List<TableResult> failed = tables.stream().filter(table -> table.error() != null).toList();
    List<List<Object>> quality =
        tables.stream()
            .flatMap(table -> table.expectations().stream())
            .map(
                rule ->
                    List.<Object>of(
                        rule.dataset(), rule.name(), number(rule.passed()), number(rule.failed())))
            .toList();
    List<List<Object>> files =
        tables.stream()
            .flatMap(
                table ->
                    sentences(table.files()).stream()
                        .map(text -> List.<Object>of(table.name(), text)))
            .toList();
    String title = "%s, update %s".formatted(pipeline, run);
    return Page.of(
            "html",
            Page.of(
                "head",
                Page.of("meta").with("charset", "utf-8"),
                Page.of("meta")
                    .with(
                        "http-equiv",
                        "Content-Security-Policy",
                        "content",
                        "default-src 'none'; style-src 'unsafe-inline'"),
                Page.of("title", title),
                Page.of("style", STYLE)),
            Page.of(
                "body",
                Page.of("h1", title),
                Page.of(
                    "p",
                    "Started %s. %s"
                        .formatted(
                            started.truncatedTo(ChronoUnit.SECONDS),
                            failed.isEmpty()
                                ? "No table failed."
                                : "Failed: "
                                    + failed.stream().map(TableResult::name).collect(joining(", "))
                                    + ".")),
                Page.of("div", Graph.of(tables)).with("class", "graph"),
                failed.stream()
                    .map(
                        table ->
                            List.of(
                                Page.of("h2", table.name() + " failed"),
                                Page.of(
                                    "pre",
                                    String.valueOf(requireNonNull(table.error()).getMessage()))))
                    .toList(),
                table(
                    "Tables",
                    3,
                    List.of("name", "kind", "state", "rows written", "dropped", "late", "time"),
                    tables.stream()
                        .map(
                            table ->
                                List.<Object>of(
                                    table.name(),
                                    table.kind(),
                                    word(table.state()),
                                    number(table.rows()),
                                    number(table.dropped()),
                                    number(table.late()),
                                    seconds(table.time())))
                        .toList()),
                files.isEmpty() ? List.of() : table("Files", 2, List.of("table", "report"), files),
                quality.isEmpty()
                    ? List.of()
                    : table(
                        "Expectations",
                        2,
                        List.of("dataset", "name", "passed", "failed"),
                        quality)))
        .with("lang", "en")
        .html();
  }

  /** The columns after the first {@code texts} hold numbers. */
  private static List<Page> table(
      String title, int texts, List<Object> header, List<List<Object>> rows) {
    BiFunction<String, List<Object>, Page> row =
        (tag, cells) ->
            Page.of(
                "tr",
                IntStream.range(0, cells.size())
                    .mapToObj(
                        i ->
                            Page.of(tag, cells.get(i)).with("class", i < texts ? "text" : "number"))
                    .toList());
    return List.of(
        Page.of("h2", title),
        Page.of(
            "table",
            row.apply("th", header),
            rows.stream().map(cells -> row.apply("td", cells)).toList()));
  }

  /** What there is to say about a table's files. */
  public static List<String> sentences(LoadReport files) {
    String counts =
        "Rows of files: %s dropped, %s nulled, %s rescued, %s replaced."
            .formatted(
                number(files.rowsDropped()),
                number(files.rowsNulled()),
                number(files.rowsRescued()),
                number(files.rowsReplaced()));
    boolean any =
        files.rowsDropped() + files.rowsNulled() + files.rowsRescued() + files.rowsReplaced() > 0;
    return Stream.concat(any ? Stream.of(counts) : Stream.empty(), files.notes().stream()).toList();
  }

  public static String word(TableResult.State state) {
    return Names.lower(state.name()).replace('_', ' ');
  }

  static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  public static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%.2f s", time.toMillis() / 1000.0);
  }
}
