package dev.silt.cli;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.DeltaException;
import dev.silt.internal.statement.Scripts;
import dev.silt.sql.SqlSession;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Runs SQL: the argument, a file, or else what is typed or piped in.",
    footer = {
      "%nExamples:",
      "  silt sql 'SELECT * FROM delta.`trades` VERSION AS OF 0'",
      "  silt sql --warehouse db --set input=data -f load.sql"
    })
final class SqlCommand extends Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "SQL",
      description = "Statements, with semicolons between them.")
  private @Nullable String sql;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "A file of statements, or a Databricks notebook. The first failure stops it.")
  private @Nullable Path file;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A value for $${KEY}.")
  private final Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--skip-other-languages",
      description = "Passes over a notebook's cells that are not SQL.")
  private boolean skipOtherLanguages;

  @Override
  void run() throws IOException {
    SqlSession session = silt.session();
    settings.forEach(session::set);
    if (skipOtherLanguages) {
      session.skipOtherLanguages();
    }
    Path script = file;
    if (script != null) {
      session.executeScript(script, silt::print);
    }
    if (sql != null) {
      execute(session, sql);
    }
    if (script == null && sql == null) {
      shell(session);
    }
  }

  private void execute(SqlSession session, String script) {
    session.executeScript(script, silt::print);
  }

  /**
   * On a terminal a failure is reported and the next statement asked for; from a pipe it ends the
   * run.
   */
  private void shell(SqlSession session) throws IOException {
    if (!silt.terminal) {
      execute(session, silt.in.lines().collect(joining("\n")));
      return;
    }
    silt.out.println("End each statement with a semicolon. Leave with exit or Ctrl-D.");
    StringBuilder typed = new StringBuilder();
    for (String line = prompt(typed);
        line != null && !(typed.isEmpty() && line.strip().matches("(?i)(exit|quit);?"));
        line = prompt(typed)) {
      typed.append(line).append('\n');
      if (Scripts.isComplete(typed.toString())) {
        try {
          execute(session, typed.toString());
        } catch (DeltaException e) {
          silt.report(e);
        }
        typed.setLength(0);
      }
    }
  }

  private @Nullable String prompt(StringBuilder typed) throws IOException {
    silt.out.print(typed.isEmpty() ? "silt> " : "  ... ");
    silt.out.flush();
    return silt.in.readLine();
  }
}
