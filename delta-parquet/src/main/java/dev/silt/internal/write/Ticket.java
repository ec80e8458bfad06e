package dev.silt.internal.write;

import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.table.Clustering;
import dev.silt.internal.table.Layout;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import dev.silt.log.Transaction;
import java.io.Serializable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lets another process write files for a job. It hands them over with {@link Job#handOver}. */
public record Ticket(
    String location, Protocol protocol, Metadata metadata, @Nullable String clustering)
    implements Serializable {
  public static Ticket of(Job job) {
    if (IntStream.range(0, job.layout().schema().size()).anyMatch(job.rules()::isIdentity)) {
      throw new UnsupportedFeatureException(
          "Several processes cannot fill an identity column. Write the table from one, or use uuid().");
    }
    return new Ticket(
        job.log().location(),
        job.layout().protocol(),
        job.layout().metadata(),
        job.transaction().domain(Clustering.DOMAIN).orElse(null));
  }

  /** Starts a job that reads no log, and must not commit. */
  public Job open(SiltConfig config) {
    DeltaLog log = DeltaLog.at(location, config);
    Transaction draft = log.draft(new Layout(protocol, metadata));
    draft.setFeatureDomain(Clustering.DOMAIN, clustering);
    return new Job(log, draft, Progress.unheard(), null);
  }
}
