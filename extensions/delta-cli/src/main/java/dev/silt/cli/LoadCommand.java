package dev.silt.cli;

import dev.silt.log.SiltConfig;
import dev.silt.sql.ChangedFiles;
import dev.silt.sql.ChangedFilesException;
import dev.silt.sql.CopyInto;
import dev.silt.sql.CopyResult;
import dev.silt.sql.LoadReport;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "load",
    description =
        "Loads CSV, JSON or Parquet files that the table has not loaded yet, and creates the table if need be.",
    footer = {
      "%nExamples:",
      "  silt load trades trades.csv",
      "  silt load trades inbox --pattern '*.csv' -o dateFormat=d/M/yyyy"
    })
final class LoadCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "TABLE")
  private String table = "";

  @Parameters(index = "1", paramLabel = "SOURCE", description = "A file or a folder.")
  private String source = "";

  @Option(
      names = {"-o", "--option"},
      paramLabel = "NAME=VALUE",
      description =
          "A format option, such as format, sep, header, encoding, ignoreCorruptFiles or badRecordsPath.")
  private final Map<String, String> options = new LinkedHashMap<>();

  @Option(names = "--pattern", paramLabel = "GLOB", description = "Only the files that match.")
  private @Nullable String pattern;

  @Option(names = "--merge-schema", description = "Adds the columns that the table lacks.")
  private boolean mergeSchema;

  @Option(names = "--force", description = "Loads files again that were loaded before.")
  private boolean force;

  @Option(
      names = "--changed-files",
      paramLabel = "CHOICE",
      description =
          "What to do with a loaded file that has other content now: fail, replace, add or ignore. Default: fail.")
  private @Nullable ChangedFiles changedFiles;

  @Option(
      names = "--validate",
      description = "Checks the files and shows their first rows, but loads nothing.")
  private boolean validate;

  @Override
  void run() {
    CopyInto copy =
        CopyInto.creating(silt.location(table), source, SiltConfig.defaults())
            .onProgress(silt.progress);
    options.forEach(copy::option);
    if (pattern != null) {
      copy.pattern(pattern);
    }
    if (mergeSchema) {
      copy.mergeSchema();
    }
    if (force) {
      copy.force();
    }
    if (changedFiles != null) {
      copy.changedFiles(changedFiles);
    }
    if (validate) {
      silt.print(copy.validate(Long.MAX_VALUE));
    } else {
      try {
        print(copy.execute());
      } catch (ChangedFilesException e) {
        print(e.result());
        throw e;
      }
    }
  }

  record Summary(
      long version,
      long rowsLoaded,
      long filesLoaded,
      long filesSkipped,
      long rowsDropped,
      long rowsNulled,
      long rowsRescued,
      long rowsReplaced) {}

  private void print(CopyResult result) {
    LoadReport report = result.report();
    silt.print(
        Summary.class,
        new Summary(
            result.version(),
            result.rowsLoaded(),
            result.filesLoaded(),
            result.filesSkipped(),
            report.rowsDropped(),
            report.rowsNulled(),
            report.rowsRescued(),
            report.rowsReplaced()));
    silt.out.flush();
    report.notes().forEach(note -> silt.err.println(Printer.harmless(note)));
  }
}
