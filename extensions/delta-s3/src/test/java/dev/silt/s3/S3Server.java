package dev.silt.s3;

import dev.silt.Jvms;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Workers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** S3Proxy on loopback, in a JVM of its own, with one bucket. It ends with this JVM. */
public final class S3Server {
  public static final String BUCKET = "tables";
  private static final Path FOLDER = Path.of("target", "s3-" + UUID.randomUUID()).toAbsolutePath();
  private static final Lazy<List<String>> OPTIONS =
      new Lazy<>(() -> Failures.io("start", "S3Proxy", S3Server::start));

  private S3Server() {}

  /**
   * Starts the server if need be, points the SDK's defaults to it, and returns the JVM options that
   * do the same.
   */
  public static List<String> options() {
    return OPTIONS.get();
  }

  /** Where the server keeps the object or folder with a key. */
  public static Path file(String key) {
    return FOLDER.resolve("data").resolve(BUCKET).resolve(key);
  }

  static String newFolder() {
    options();
    return "s3://" + BUCKET + "/" + UUID.randomUUID();
  }

  private static List<String> start() throws IOException {
    Files.createDirectories(file(""));
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    String endpoint = "http://127.0.0.1:" + port;
    Path settings =
        Files.write(
            FOLDER.resolve("settings"),
            List.of(
                "s3proxy.endpoint=" + endpoint,
                "s3proxy.authorization=aws-v2-or-v4",
                "s3proxy.identity=test",
                "s3proxy.credential=not-a-real-secret",
                "jclouds.provider=filesystem-nio2",
                "jclouds.filesystem.basedir="
                    + FOLDER.resolve("data").toString().replace('\\', '/')));
    Process server =
        Jvms.of("org.gaul.s3proxy.Main", List.of("-Xmx512m"), "--properties", settings.toString())
            .redirectOutput(FOLDER.resolve("log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::destroyForcibly));
    while (!listens(port)) {
      if (!server.isAlive()) {
        throw new IOException(Files.readString(FOLDER.resolve("log")));
      }
      Workers.backOff(10, 200);
    }
    Map<String, String> properties =
        Map.of(
            "aws.endpointUrlS3", endpoint,
            "aws.region", "us-east-1",
            "aws.accessKeyId", "test",
            "aws.secretAccessKey", "not-a-real-secret",
            "aws.disableEc2Metadata", "true",
            "silt.s3.pathStyle", "true");
    properties.forEach(System::setProperty);
    return properties.entrySet().stream().map(property -> "-D" + property).toList();
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
