package dev.silt.log;

import dev.silt.action.CommitInfo;
import dev.silt.errors.ConflictException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The commit by which a VACUUM announces itself, for Silt's own modules. It keeps VACUUM and
 * writers apart: VACUUM spares the files of all commits before it, and a commit after it conflicts
 * if its files are old enough to be deleted.
 *
 * @hidden
 */
@SuppressWarnings("InvalidBlockTag") // Error Prone does not know Javadoc's @hidden.
public final class VacuumStart {
  private static final String END = "VACUUM END";
  private static final String START = "VACUUM START";
  private static final String SPECIFIED = "specifiedRetentionMillis";
  private static final String DEFAULT = "defaultRetentionMillis";

  /** Pairs an end with its start, of which there may be none or two after a storage failure. */
  private static final String ID = "vacuumId";

  /** A VACUUM that has not ended after this long is taken to have been killed. */
  private static final Duration MAX_RUNNING = Duration.ofHours(1);

  private final String id = UUID.randomUUID().toString();
  private final Operation operation;

  /** Takes what Delta Spark records. */
  public VacuumStart(
      Duration standard, @Nullable Duration specified, boolean checked, long files, long bytes) {
    Map<String, String> parameters =
        new TreeMap<>(
            Map.of(
                ID,
                id,
                "retentionCheckEnabled",
                Boolean.toString(checked),
                DEFAULT,
                Long.toString(standard.toMillis())));
    if (specified != null) {
      parameters.put(SPECIFIED, Long.toString(specified.toMillis()));
    }
    operation =
        new Operation(
            START,
            parameters,
            Map.of("numFilesToDelete", files, "sizeOfDataToDelete", bytes),
            null);
  }

  public Operation operation() {
    return operation;
  }

  /** The commit that says that this VACUUM deletes no more. */
  public Operation end(boolean completed, long files, long folders) {
    return new Operation(
        END,
        new TreeMap<>(Map.of("status", completed ? "COMPLETED" : "FAILED", ID, id)),
        Map.of("numDeletedFiles", files, "numVacuumedDirectories", folders),
        null);
  }

  /** The time of the newest files that a VACUUM may delete; empty for any other commit. */
  static OptionalLong cutOff(CommitInfo info) {
    Map<String, String> parameters = info.texts("operationParameters");
    String retention = parameters.getOrDefault(SPECIFIED, parameters.get(DEFAULT));
    Long time = info.number("timestamp");
    return START.equals(info.text("operation"))
            && time != null
            && retention != null
            && retention.matches("\\d{1,18}")
        ? OptionalLong.of(time - Long.parseLong(retention))
        : OptionalLong.empty();
  }

  /** Fails if a VACUUM that started after a version may still be deleting its files. */
  public static void checkNoneRunning(DeltaLog log, long version) {
    Timeline timeline = log.timeline();
    long after =
        Math.max(version, timeline.versionAt(log.config().clock().instant().minus(MAX_RUNNING)));
    List<String> running = new ArrayList<>();
    for (Commit commit :
        log.io()
            .map(
                timeline.versions().stream().filter(each -> each > after).toList(),
                timeline::commit)) {
      // Other engines' have no id, and are counted.
      String id = commit.parameters().getOrDefault(ID, "");
      if (commit.operation().equals(END)) {
        running.remove(id);
      } else if (commit.operation().equals(START) && (id.isEmpty() || !running.contains(id))) {
        running.add(id);
      }
    }
    if (!running.isEmpty()) {
      throw new ConflictException(
          "A VACUUM is running, and may delete files of version %s. Nothing was changed; try again when it has ended or, if it was stopped, an hour after its start."
              .formatted(version));
    }
  }
}
