package dev.silt.internal.ingest;

import dev.silt.errors.ConstraintViolationException;
import dev.silt.errors.CorruptDataException;
import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.errors.StorageException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.read.Source;
import dev.silt.log.SiltConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The files that ignoreCorruptFiles or badRecordsPath skips. Each file is tried out before any is
 * loaded, so that none loads in part.
 *
 * @param reasons why each is bad
 */
record Screening(Map<ParquetFiles.Found, String> reasons, FileOptions options) {
  /** {@code trial} reads one file as the load would, and leaves no trace. */
  static Screening of(
      List<ParquetFiles.Found> files,
      Consumer<ParquetFiles.Found> trial,
      FileOptions options,
      SiltConfig config) {
    Map<ParquetFiles.Found, String> reasons = new LinkedHashMap<>();
    if (options.skipsCorruptFiles()) {
      List<String> faults = config.workers().map(files, file -> fault(file, trial));
      for (int i = 0; i < files.size(); i++) {
        if (!faults.get(i).isEmpty()) {
          reasons.put(files.get(i), faults.get(i));
        }
      }
    }
    return new Screening(reasons, options);
  }

  static boolean isAboutData(DeltaException failure) {
    return failure instanceof InvalidValueException
        || failure instanceof SchemaMismatchException
        || failure instanceof ConstraintViolationException;
  }

  /** Why a file is bad; empty if it is not. */
  static String fault(ParquetFiles.Found file, Consumer<ParquetFiles.Found> trial) {
    try {
      if (file.entry().size() > 0) {
        trial.accept(file);
      }
      return "";
    } catch (InvalidValueException
        | SchemaMismatchException
        | ConstraintViolationException
        | CorruptDataException
        | UnsupportedFeatureException
        | StorageException e) {
      return e.getMessage();
    }
  }

  /** Computes every value of some rows, for the sake of what fails. */
  static void readAll(Source rows) {
    rows.sequential().drain(some -> some.toBatch(rows.schema()));
  }

  boolean passes(ParquetFiles.Found file) {
    return !reasons.containsKey(file);
  }

  List<String> paths() {
    return reasons.keySet().stream().map(ParquetFiles.Found::path).toList();
  }

  List<String> notes() {
    return reasons.entrySet().stream()
        .map(bad -> "%s was skipped. %s".formatted(bad.getKey().path(), bad.getValue()))
        .toList();
  }

  /** Reports the files under badRecordsPath, if that is set. */
  void record(SiltConfig config) {
    String folder = options.badRecordsPath();
    if (folder != null) {
      reasons.forEach((file, reason) -> BadRecords.report(folder, file, reason, config));
    }
  }
}
