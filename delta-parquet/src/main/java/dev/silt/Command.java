package dev.silt;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.ConflictException;
import dev.silt.internal.maintain.Optimizer;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Workers;
import dev.silt.internal.write.Job;
import dev.silt.internal.write.Progress;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options that every operation which commits has. A builder is not thread-safe. An interrupt
 * either stops an operation, which then changes nothing, or comes too late and lets it return.
 *
 * @param <B> the builder's own type
 */
public abstract class Command<B extends Command<B>> {
  private static final int MAX_RUNS = 10;
  private static final int MAX_BACK_OFF_MILLIS = 1000;

  final DeltaLog log;
  private final Map<String, Long> appVersions = new HashMap<>();
  private @Nullable String userMetadata;
  private ProgressListener listener = (done, total) -> {};

  Command(DeltaLog log) {
    this.log = log;
  }

  /**
   * Makes the operation safe to repeat: it does nothing if the table already has this or a later
   * version from the application, and else records the version with its commit.
   *
   * <p>Call it once for each application whose rows the operation writes; of several versions for
   * one, the highest counts. The operation fails if the table has only some of them.
   */
  public final B idempotent(String appId, long version) {
    appVersions.merge(requireNonNull(appId, "appId"), version, Math::max);
    return self();
  }

  /** Text to keep with the commit, which the history shows. */
  public final B userMetadata(String text) {
    userMetadata = text;
    return self();
  }

  /** Hears how much of the work is done. Default: nobody does. */
  public final B onProgress(ProgressListener listener) {
    this.listener = listener;
    return self();
  }

  @SuppressWarnings("unchecked") // Only this package extends the class, each builder as itself.
  private B self() {
    return (B) this;
  }

  /** Runs the body as one job, unless it was done before; {@code skipped} then gets the version. */
  final <R> R run(LongFunction<R> skipped, Function<Job, R> body) {
    return run(1, skipped, body);
  }

  /**
   * As {@link #run}, for an operation that writes rows and may leave small files. If it is {@code
   * repeatable}, a conflict runs it again on the new version.
   */
  final <R> R write(boolean repeatable, LongFunction<R> skipped, Function<Job, R> body) {
    return run(
        repeatable ? MAX_RUNS : 1,
        skipped,
        job -> {
          R result = body.apply(job);
          Optimizer.afterWrite(job);
          return result;
        });
  }

  private <R> R run(int runs, LongFunction<R> skipped, Function<Job, R> body) {
    return Failures.about(
        log.location(),
        () -> {
          for (int run = 1; ; run++) {
            Job job = new Job(log, new Progress(listener::onProgress), userMetadata);
            try (job) {
              if (!job.transaction().advance(appVersions)) {
                return skipped.apply(job.transaction().snapshot().version());
              }
              return body.apply(job);
            } catch (ConflictException e) {
              if (run == runs
                  || !job.lostToConflict()
                  || !mayRunAgain(job.transaction().snapshot())) {
                throw e;
              }
            }
            Workers.backOff(run + 4, MAX_BACK_OFF_MILLIS);
          }
        });
  }

  /** Not on a table that was made anew, nor beside another instance of the same application. */
  private boolean mayRunAgain(Snapshot start) {
    return log.findSnapshot()
        .filter(latest -> latest.metadata().id().equals(start.metadata().id()))
        .filter(
            latest ->
                appVersions.keySet().stream()
                    .allMatch(appId -> latest.appVersion(appId).equals(start.appVersion(appId))))
        .isPresent();
  }

  /** A condition as Spark's history shows it. */
  static String predicates(@Nullable SqlText condition) {
    return Json.write(Stream.ofNullable(condition).map(SqlText::toString).toList());
  }
}
