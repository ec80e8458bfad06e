package dev.silt.internal.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.errors.DeltaException;
import dev.silt.errors.OperationInterruptedException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import dev.silt.log.DeltaLog;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Finds shallow clones that no record leads to, as they were renamed or another program made them.
 * It looks into the first commit of each table in a folder, and passes over what it may not read.
 */
final class CloneSearch {
  private static final int HEAD_BYTES = 8192;
  private static final Pattern SHALLOW = Pattern.compile("\"operation\" ?: ?\"CLONE\"");
  private static final Pattern DEEP = Pattern.compile("\"isShallow\" ?: ?\"?false");

  private final DeltaLog log;
  private final Map<String, List<DeltaLog>> byFolder = new HashMap<>();

  CloneSearch(DeltaLog log) {
    this.log = log;
  }

  /** The shallow clones, of any table, in the folder around a location. */
  List<DeltaLog> beside(String location) {
    return byFolder.computeIfAbsent(CloneRecords.parent(location), this::in);
  }

  private List<DeltaLog> in(String folder) {
    List<String> tables;
    try {
      tables =
          CloneRecords.isRoot(folder)
              ? List.of()
              : log.config().storage(folder).list(folder, "").stream()
                  .filter(entry -> entry.kind() != Storage.Kind.FILE)
                  .map(entry -> folder + "/" + entry.name())
                  .filter(table -> !table.equals(log.location()))
                  .toList();
    } catch (IOException e) {
      Workers.checkInterrupt();
      return List.of();
    }
    return log.io().map(tables, this::open).stream().flatMap(Optional::stream).toList();
  }

  private Optional<DeltaLog> open(String table) {
    if (!isShallowClone(log.config().storage(table), table)) {
      return Optional.empty();
    }
    try {
      DeltaLog clone = DeltaLog.at(table, log.config());
      clone.snapshot().files();
      return Optional.of(clone);
    } catch (OperationInterruptedException e) {
      throw e;
    } catch (DeltaException e) {
      LoggerFactory.getLogger(CloneSearch.class)
          .warn("Cannot tell if the clone {} needs files of {}", table, log.location(), e);
      return Optional.empty();
    }
  }

  static boolean isShallowClone(Storage storage, String table) {
    try (FileInput first = storage.open(table + "/_delta_log/" + "0".repeat(20) + ".json")) {
      String head = new String(first.read(0, (int) Math.min(first.length(), HEAD_BYTES)), UTF_8);
      return SHALLOW.matcher(head).find() && !DEEP.matcher(head).find();
    } catch (IOException e) {
      Workers.checkInterrupt();
      return false;
    }
  }

  /** A location without the links in it, as far as its folders exist. */
  static String real(String location) {
    if (!Locations.isLocal(location) || CloneRecords.isRoot(location)) {
      return location;
    }
    try {
      return Locations.normalize(Path.of(location).toRealPath().toString());
    } catch (IOException | InvalidPathException e) {
      String parent = CloneRecords.parent(location);
      return real(parent) + location.substring(parent.length());
    }
  }
}
