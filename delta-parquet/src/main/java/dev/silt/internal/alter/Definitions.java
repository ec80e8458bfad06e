package dev.silt.internal.alter;

import dev.silt.action.Metadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.TableExistsException;
import dev.silt.internal.table.Clustering;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.util.Failures;
import dev.silt.internal.write.Job;
import dev.silt.internal.write.RowRules;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import dev.silt.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Gives a table a new definition, and checks that it holds together. */
public final class Definitions {
  private Definitions() {}

  /** The clustering columns' paths, with the job's changes. */
  public static List<List<Integer>> clustering(Job job) {
    return Clustering.parse(job.layout(), job.transaction().domain(Clustering.DOMAIN).orElse(null));
  }

  /** Sets metadata whose columns are all new, and keeps the clustering columns by their names. */
  public static void replace(Job job, Metadata metadata) {
    List<String> clustering = Clustering.names(job.layout(), clustering(job));
    define(job, metadata, clustering);
  }

  public static void define(Job job, Metadata metadata, List<String> clustering) {
    set(job, metadata);
    cluster(job, clustering);
  }

  /** Sets metadata, after checking that all the SQL in it can be evaluated. */
  public static void set(Job job, Metadata metadata) {
    job.transaction().setMetadata(metadata);
    new RowRules(job.layout()).validate();
  }

  public static void cluster(Job job, List<String> columns) {
    if (!columns.isEmpty()) {
      job.transaction().addFeature(TableFeature.CLUSTERING.protocolName());
    }
    if (!columns.isEmpty() || job.transaction().domain(Clustering.DOMAIN).isPresent()) {
      job.transaction()
          .setFeatureDomain(Clustering.DOMAIN, Clustering.format(job.layout(), columns));
    }
  }

  /** A new table's properties: the given ones over the configuration's defaults. */
  public static Map<String, String> properties(SiltConfig config, Map<String, String> given) {
    Map<String, String> properties = new TreeMap<>(config.tableDefaults());
    properties.keySet().removeIf(key -> given.keySet().stream().anyMatch(key::equalsIgnoreCase));
    properties.putAll(given);
    return properties;
  }

  /**
   * Refuses a folder with other files in it, as VACUUM would one day delete any that look like a
   * table's.
   */
  public static void checkEmpty(DeltaLog log) {
    Optional<Storage.Entry> foreign =
        Failures.io("list", log.location(), () -> log.storage().list(log.location(), "")).stream()
            .filter(entry -> !entry.name().startsWith(".") && !entry.name().startsWith("_"))
            .findFirst();
    if (foreign.isPresent() && log.findSnapshot().isEmpty()) {
      throw new InvalidOperationException(
          "The folder already holds %s. Choose an empty folder, or use DeltaTable.convert for Parquet files."
              .formatted(foreign.get().name()));
    }
  }

  public static TableExistsException exists() {
    return new TableExistsException(
        "A table already exists here. Open it, or choose another path.");
  }
}
