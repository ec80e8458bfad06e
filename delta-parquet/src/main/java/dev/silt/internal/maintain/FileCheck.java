package dev.silt.internal.maintain;

import dev.silt.action.AddFile;
import dev.silt.errors.CorruptDataException;
import dev.silt.errors.InvalidValueException;
import dev.silt.errors.VersionNotFoundException;
import dev.silt.internal.deletion.DeletionVectors;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.parquet.ParquetFile;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.util.Failures;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds out whether the files that a log names are there and whole. */
public final class FileCheck {
  private FileCheck() {}

  public static boolean exists(DeltaLog log, String logPath) {
    String path = Locations.resolve(log.location(), logPath);
    return Failures.io("read", path, () -> log.config().storage(path).stat(path)).isPresent();
  }

  /** The path of the data file, or of its deletion vector, if that is missing. */
  public static Optional<String> missing(DeltaLog log, AddFile file) {
    return Stream.of(file.path(), DeletionVectors.logPath(file.deletionVector()))
        .filter(path -> path != null && !exists(log, path))
        .findFirst();
  }

  public static void requirePresent(DeltaLog log, Snapshot snapshot, List<AddFile> files) {
    List<String> missing =
        log.io().map(files, file -> missing(log, file)).stream().flatMap(Optional::stream).toList();
    if (!missing.isEmpty()) {
      throw new VersionNotFoundException(
          "Version %s needs %s files that no longer exist, such as %s; VACUUM has probably deleted them. Nothing was changed; choose a newer version."
              .formatted(snapshot.version(), missing.size(), missing.get(0)));
    }
  }

  /** Decodes a whole file, and says what is wrong with it. */
  public static Optional<String> damage(DeltaLog log, Snapshot snapshot, AddFile file) {
    TableReader reader = new TableReader(log, snapshot);
    try (ParquetFile parquet = reader.open(file.path())) {
      reader
          .candidates(file, Predicates.TRUE, 0, Integer.MAX_VALUE)
          .drain(rows -> rows.toBatch(snapshot.schema()));
      long logged = file.storedRows().orElse(parquet.rows());
      return logged == parquet.rows()
          ? Optional.empty()
          : Optional.of("It has %s rows where the log says %s.".formatted(parquet.rows(), logged));
    } catch (CorruptDataException | InvalidValueException e) {
      return Optional.of(e.getMessage());
    }
  }
}
