package dev.silt.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.silt.internal.util.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** delta-rs, in the Python that the system property silt.python names. */
final class DeltaRs implements AutoCloseable {
  private final Process process;
  private final Writer requests;
  private final BufferedReader answers;

  /** Skips the test if the property is not set. */
  DeltaRs() throws IOException {
    String python = System.getProperty("silt.python");
    assumeTrue(python != null, "silt.python is not set");
    process =
        new ProcessBuilder(python, "-X", "utf8", "-c", Engines.resource("delta_rs.py"))
            .redirectError(new File("target/delta-rs.log"))
            .start();
    requests = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
  }

  /** The requests are those of delta_rs.py. */
  Object ask(Object... request) {
    String line =
        Json.write(
            Stream.of(request).map(part -> part instanceof Path ? part.toString() : part).toList());
    try {
      requests.write(line + "\n");
      requests.flush();
      String answer = answers.readLine();
      if (answer == null) {
        throw new IllegalStateException("delta-rs is gone; see target/delta-rs.log");
      }
      Map<String, Object> parsed = Json.parse(answer);
      if (parsed.containsKey("error")) {
        throw new Peer.Failure("delta-rs failed on " + line + ": " + parsed.get("error"));
      }
      return parsed.get("result");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroy();
  }
}
