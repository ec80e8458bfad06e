package dev.silt.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.silt.Rows;
import dev.silt.internal.report.Report;
import dev.silt.pipeline.Pipeline;
import dev.silt.pipeline.PipelineException;
import dev.silt.pipeline.PipelineResult;
import dev.silt.pipeline.PipelineUpdate;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "pipeline",
    description = "Runs or checks a pipeline of streaming tables and materialized views.",
    footer = {"%nExamples:", PipelineCommand.RUN, PipelineCommand.VALIDATE})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PipelineCommand {
  static final String RUN =
      "  silt pipeline run sales.sql --warehouse db --set input=data%n  silt pipeline run sales.sql --warehouse db --full-refresh orders,totals";
  static final String VALIDATE =
      "  silt pipeline validate sales.sql --warehouse db --set input=data";

  @ParentCommand private Silt silt;

  /** What says which pipeline it is. */
  static final class Declared {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "Files of declarations.")
    private final List<Path> files = new ArrayList<>();

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A value for $${KEY}.")
    private final Map<String, String> settings = new LinkedHashMap<>();

    @Option(
        names = "--name",
        paramLabel = "NAME",
        description =
            "The pipeline's name, which owns its tables. Default: that of the first file.")
    private @Nullable String name;

    @Option(
        names = "--database",
        paramLabel = "NAME",
        description = "The tables' database. Default: default.")
    private String database = "default";

    @Option(
        names = "--skip-other-languages",
        description = "Passes over a notebook's cells that are not SQL.")
    private boolean skipOtherLanguages;

    private Pipeline read(Silt silt) {
      String stem =
          String.valueOf(files.get(0).getFileName())
              .replaceFirst("\\.\\w+$", "")
              .replaceAll("\\W", "_");
      Pipeline pipeline =
          Pipeline.named(requireNonNullElse(name, stem), silt.requireWarehouse())
              .database(database);
      settings.forEach(pipeline::set);
      if (skipOtherLanguages) {
        pipeline.skipOtherLanguages();
      }
      files.forEach(pipeline::sql);
      return pipeline;
    }
  }

  /** What a run does. */
  static final class Choices {
    @Option(
        names = "--refresh",
        paramLabel = "TABLE",
        split = ",",
        description = "Updates only these tables.")
    private final List<String> chosen = new ArrayList<>();

    @Option(
        names = "--full-refresh",
        paramLabel = "TABLE",
        split = ",",
        description = "Makes these tables anew from what their sources have now.")
    private final List<String> reset = new ArrayList<>();

    @Option(names = "--full-refresh-all", description = "The same for all tables.")
    private boolean resetsAll;

    @Option(
        names = "--continuous",
        description = "Goes on until Ctrl-C, which lets the running tables finish.")
    private boolean continuous;

    @Option(
        names = "--engine",
        paramLabel = "NAME",
        description = "local, or spark under spark-submit. Default: local.")
    private String engine = "local";

    private PipelineUpdate of(Pipeline pipeline) {
      PipelineUpdate update =
          pipeline.update().engine(engine).refresh(chosen.toArray(String[]::new));
      reset.forEach(update::fullRefresh);
      if (resetsAll) {
        update.fullRefresh();
      }
      return continuous ? update.continuous() : update;
    }
  }

  record Planned(String name, String kind, String reads) {}

  record Summary(
      String name,
      String state,
      long rows,
      long dropped,
      long late,
      String time,
      String expectations) {}

  @Command(
      name = "validate",
      description = "Checks a pipeline and shows its order. Writes nothing.",
      footer = {"%nExample:", VALIDATE})
  void validate(@Mixin Declared declared) {
    silt.print(
        Rows.of(
            Planned.class,
            declared.read(silt).validate().tables().stream()
                .map(
                    table ->
                        new Planned(table.name(), table.kind(), String.join(", ", table.reads())))
                .toList()));
  }

  @Command(
      name = "run",
      description = "Processes what is new, and writes an HTML report.",
      footer = {"%nExamples:", RUN})
  int run(@Mixin Declared declared, @Mixin Choices choices) {
    PipelineProgress progress = new PipelineProgress(silt.err, silt.terminal);
    PipelineUpdate update = choices.of(declared.read(silt)).onProgress(progress);
    CompletableFuture<Boolean> over = new CompletableFuture<>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  update.stop();
                  over.join();
                }));
    try {
      print(update.execute(), progress);
      return 0;
    } catch (PipelineException e) {
      print(e.result(), progress);
      e.result().tables().stream()
          .filter(table -> table.error() != null)
          .forEach(
              table ->
                  silt.err.println(
                      "silt: %s failed. %s"
                          .formatted(
                              table.name(),
                              Printer.harmless(
                                  String.valueOf(requireNonNull(table.error()).getMessage())))));
      return 1;
    } finally {
      progress.clear();
      over.complete(true);
    }
  }

  private void print(PipelineResult result, PipelineProgress progress) {
    progress.clear();
    silt.print(
        Rows.of(
            Summary.class,
            result.tables().stream()
                .filter(table -> !table.kind().equals("view"))
                .map(
                    table ->
                        new Summary(
                            table.name(),
                            Report.word(table.state()),
                            table.rows(),
                            table.dropped(),
                            table.late(),
                            Report.seconds(table.time()),
                            table.expectations().stream()
                                .map(
                                    rule ->
                                        "%s: %s passed, %s failed"
                                            .formatted(rule.name(), rule.passed(), rule.failed()))
                                .collect(joining("; "))))
                .toList()));
    silt.out.flush();
    result
        .tables()
        .forEach(
            table ->
                Report.sentences(table.files())
                    .forEach(
                        text -> silt.err.println(Printer.harmless(table.name() + ": " + text))));
    silt.err.println("Report: " + Printer.harmless(String.valueOf(result.report())));
  }
}
