package dev.silt.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.ParentCommand;

/** What each subcommand has. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand Silt silt;

  @Override
  public Integer call() throws IOException {
    run();
    return 0;
  }

  abstract void run() throws IOException;
}
