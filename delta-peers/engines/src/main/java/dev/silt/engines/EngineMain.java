package dev.silt.engines;

import static java.util.stream.Collectors.joining;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers each request, a list of strings, with rows of plain Java values or an error's text. */
public final class EngineMain {
  private EngineMain() {}

  /** Runs one request. */
  interface Engine {
    List<List<@Nullable Object>> run(List<String> request) throws Exception;
  }

  /** The argument is {@code spark}, {@code kernel} or {@code duckdb}. Ends when its input does. */
  public static void main(String[] arguments)
      throws IOException, ClassNotFoundException, SQLException {
    ObjectOutputStream out = new ObjectOutputStream(new BufferedOutputStream(System.out));
    out.flush();
    System.setOut(System.err);
    Engine engine =
        switch (arguments[0]) {
          case "spark" -> new SparkEngine();
          case "kernel" -> new KernelEngine();
          default -> new DuckEngine();
        };
    try (ObjectInputStream in = new ObjectInputStream(System.in)) {
      while (true) {
        out.writeObject(answer(engine, List.of((String[]) in.readObject())));
        out.reset();
        out.flush();
      }
    } catch (EOFException e) {
      System.exit(0);
    }
  }

  private static Object answer(Engine engine, List<String> request) {
    try {
      return switch (request.get(0)) {
        case "watch-heap" -> {
          HeapPeak.start();
          yield List.of();
        }
        case "heap-peak" -> List.of(List.of(HeapPeak.stop()));
        default -> engine.run(request);
      };
    } catch (Exception | AssertionError e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return trace.toString().lines().filter(line -> !line.startsWith("\t")).collect(joining("\n"));
    }
  }
}
