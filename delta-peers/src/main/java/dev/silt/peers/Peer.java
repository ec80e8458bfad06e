package dev.silt.peers;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Another engine in a JVM of its own. Run from the folder of the delta-peers module. */
final class Peer implements AutoCloseable {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** What Spark's own launcher opens. */
  static final List<String> OPENS =
      Stream.of(
              "java.lang",
              "java.lang.invoke",
              "java.io",
              "java.net",
              "java.nio",
              "java.util",
              "sun.nio.ch",
              "sun.util.calendar")
          .map(open -> "--add-opens=java.base/" + open + "=ALL-UNNAMED")
          .toList();

  private static final Pattern KERNEL_JARS =
      Pattern.compile(
          "delta-(kernel|storage)|hadoop|parquet|jackson-(core|databind|annotations|datatype)|slf4j-api|snappy|zstd|lz4|Roaring|commons-(logging|pool)|jcl|aircompressor|jts");

  private final String name;
  private final Process process;
  private final ObjectOutputStream requests;
  private final ObjectInputStream answers;

  /** The peer refused a request or failed on it. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
      super(message);
    }
  }

  /** Starts {@code spark}, {@code kernel} or {@code duckdb}. */
  Peer(String name, String... jvmOptions) {
    this.name = name;
    try {
      List<String> command =
          new ArrayList<>(
              List.of(System.getProperty("silt.peerJava", JAVA), "-Duser.timezone=UTC"));
      command.addAll(List.of(jvmOptions));
      command.addAll(OPENS);
      command.addAll(
          List.of(
              "-cp",
              "engines/target/classes" + File.pathSeparator + libraries(name),
              "dev.silt.engines.EngineMain",
              name));
      process =
          new ProcessBuilder(command).redirectError(new File("target/" + name + ".log")).start();
      requests = new ObjectOutputStream(process.getOutputStream());
      answers = new ObjectInputStream(process.getInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kernel starts faster without Spark's jars. */
  private static String libraries(String name) throws IOException {
    return Stream.of(
            Files.readString(Path.of("engines/target/classpath.txt")).split(File.pathSeparator, -1))
        .filter(
            jar ->
                !name.equals("kernel") || KERNEL_JARS.matcher(new File(jar).getName()).lookingAt())
        .collect(joining(File.pathSeparator));
  }

  List<?> ask(String... request) {
    try {
      requests.writeObject(request);
      requests.reset();
      requests.flush();
      Object answer = answers.readObject();
      if (answer instanceof List<?> rows) {
        return rows;
      }
      throw new Failure(name + " failed on " + List.of(request) + ": " + answer);
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(name + " is gone; see target/" + name + ".log", e);
    }
  }

  List<?> sql(String statement) {
    return ask("sql", statement);
  }

  /** The first value of an answer. */
  static Object first(List<?> rows) {
    return ((List<?>) rows.get(0)).get(0);
  }

  /** A table's name in Spark SQL. */
  static String table(Path folder) {
    return "delta.`" + folder.toAbsolutePath() + "`";
  }

  @Override
  public void close() {
    process.destroy();
  }
}
