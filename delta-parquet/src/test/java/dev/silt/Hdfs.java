package dev.silt;

import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A real HDFS of one name node and one data node, on loopback. */
public final class Hdfs implements AutoCloseable {
  private final MiniDFSCluster cluster;

  public Hdfs(Path folder) throws IOException {
    Configuration configuration = new Configuration();
    configuration.set("dfs.datanode.http.internal-proxy.port", "0");
    cluster = new MiniDFSCluster.Builder(configuration, folder.toFile()).build();
    cluster.waitActive();
  }

  /** A location that nothing has used. */
  public String newFolder() {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort() + "/" + UUID.randomUUID();
  }

  @Override
  public void close() {
    cluster.shutdown();
  }
}
