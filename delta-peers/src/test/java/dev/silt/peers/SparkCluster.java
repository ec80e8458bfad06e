package dev.silt.peers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Workers;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A standalone master and two workers on loopback, each a process of its own, from Spark's Maven
 * artifacts.
 */
final class SparkCluster implements AutoCloseable {
  private static final String QUICK = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private final Path home;
  private final String master;
  private final List<Process> daemons = new ArrayList<>();

  SparkCluster(Path home) throws IOException {
    this.home = home;
    Path jars = Files.createDirectories(home.resolve("jars"));
    for (String jar :
        Files.readString(Path.of("engines/target/classpath.txt")).split(File.pathSeparator, -1)) {
      if (!jar.matches(".*/(io/delta|org/duckdb)/.*")) {
        Files.createSymbolicLink(jars.resolve(Path.of(jar).getFileName()), Path.of(jar));
      }
    }
    Files.createFile(home.resolve("RELEASE"));
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    master = "spark://127.0.0.1:" + port;
    start("master", "ALIVE", "org.apache.spark.deploy.master.Master", "--port", "" + port);
    for (String name : List.of("worker1", "worker2")) {
      start(
          name,
          "Successfully registered",
          "org.apache.spark.deploy.worker.Worker",
          "--cores",
          "1",
          "--memory",
          "1g",
          "--work-dir",
          home.resolve(name).toString(),
          master);
    }
  }

  private ProcessBuilder java(String main, List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Peer.JAVA, "-Xmx1g", "-Dspark.master.rest.enabled=false", "-cp", home + "/jars/*"));
    command.addAll(List.of(QUICK.split(" ", -1)));
    command.addAll(Peer.OPENS);
    command.add(main);
    command.addAll(arguments);
    ProcessBuilder process =
        new ProcessBuilder(command).directory(home.toFile()).redirectErrorStream(true);
    process
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME",
                "127.0.0.1",
                "SPARK_LOCAL_DIRS",
                home + "/scratch",
                "JAVA_HOME",
                System.getProperty("java.home")));
    return process;
  }

  private void start(String name, String ready, String main, String... arguments)
      throws IOException {
    Path log = home.resolve(name + ".log");
    Process daemon =
        java(
                main,
                Stream.concat(
                        Stream.of("--host", "127.0.0.1", "--webui-port", "0"), Stream.of(arguments))
                    .toList())
            .redirectOutput(log.toFile())
            .start();
    daemons.add(daemon);
    while (!Files.readString(log).contains(ready)) {
      assertThat(daemon.isAlive()).as(Files.readString(log)).isTrue();
      Workers.backOff(10, 200);
    }
  }

  /**
   * Runs the packaged command as spark-submit does. Returns its output if it fails, and else
   * nothing.
   */
  String submit(String... arguments) {
    List<String> all = new ArrayList<>(List.of("--master", master, "--executor-memory", "700m"));
    // The driver could not take the rows of a table.
    Stream.of(
            "spark.driver.maxResultSize=100k",
            "spark.ui.enabled=false",
            "spark.driver.host=127.0.0.1",
            "spark.sql.shuffle.partitions=2",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.cores.max=2",
            "spark.executor.extraJavaOptions=" + QUICK)
        .forEach(setting -> all.addAll(List.of("--conf", setting)));
    all.add(Path.of("../extensions/delta-cli/target/silt.jar").toAbsolutePath().toString());
    all.addAll(List.of(arguments));
    return Failures.io(
        "run",
        "spark-submit",
        () -> {
          Path log = home.resolve("driver.log");
          int status =
              java("org.apache.spark.deploy.SparkSubmit", all)
                  .redirectOutput(log.toFile())
                  .start()
                  .onExit()
                  .join()
                  .exitValue();
          return status == 0
              ? ""
              : Files.readAllLines(log).stream()
                  .filter(line -> !line.contains(" INFO "))
                  .limit(60)
                  .collect(joining("\n"));
        });
  }

  /** How many workers have had an executor that finished a task. */
  long busyWorkers() throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      return files
          .filter(
              file ->
                  file.endsWith("stderr")
                      && Failures.io("read", "a log", () -> Files.readString(file))
                          .contains("Finished task"))
          .map(file -> home.relativize(file).getName(0))
          .distinct()
          .count();
    }
  }

  @Override
  public void close() {
    for (Process daemon : daemons) {
      daemon.descendants().forEach(ProcessHandle::destroyForcibly);
      daemon.destroyForcibly().onExit().join();
    }
  }
}
