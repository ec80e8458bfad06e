package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.OS;

/** Starts test programs in JVMs of their own. */
public final class Jvms {
  /** For programs that live too briefly for the optimising compiler to pay. */
  public static final List<String> QUICK =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m");

  /** The exit status of a process that was destroyed by force. */
  public static final int KILLED = OS.WINDOWS.isCurrentOs() ? 1 : 128 + 9;

  private Jvms() {}

  /** A test's size in the ordinary run, or in the long one. */
  public static int size(int ordinary, int inLongRun) {
    return Boolean.getBoolean("silt.long") ? inLongRun : ordinary;
  }

  public static ProcessBuilder of(String main, List<String> options, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path")));
    command.addAll(options);
    command.add(main);
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).redirectErrorStream(true);
  }

  /** Runs a program, which must succeed, and returns what it printed. */
  public static String run(Class<?> main, List<String> options, String... arguments) {
    try {
      Process process = of(main.getName(), options, arguments).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue())
          .as(output.substring(Math.max(0, output.length() - 6000)))
          .isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
