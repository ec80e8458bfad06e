package dev.silt.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.action.CommitInfo;
import dev.silt.action.Metadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Json;
import dev.silt.log.DeltaLog;
import dev.silt.log.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.ObjLongConsumer;

/**
 * The record of the files that a table has loaded: application transactions under their names.
 * Every Delta engine keeps those through checkpoints, and two commits with the same one conflict.
 * Its version is a number that the loader knows the file by, or -1 once the file's rows were taken
 * back; the protocol lets a version fall.
 */
public final class LoadedFiles {
  private static final String PREFIX = "silt.copy.";
  private static final long TAKEN_BACK = -1;

  /** JSON parsers limit the length of a string. */
  private static final int PATHS_PER_PARAMETER = 5000;

  private final Transaction transaction;
  private final Metadata table;

  /** The record of a table that has this metadata when the transaction commits. */
  public LoadedFiles(Transaction transaction, Metadata table) {
    checkRemembers(table.configuration());
    this.transaction = transaction;
    this.table = table;
  }

  /** Fails if the table would forget its application transactions. */
  public static void checkRemembers(Map<String, String> properties) {
    if (properties.containsKey(TableProperty.APP_VERSION_RETENTION.key())) {
      throw new InvalidOperationException(
          "With %s the table would forget what it has read, and read it again. Unset that property."
              .formatted(TableProperty.APP_VERSION_RETENTION.key()));
    }
  }

  /** The number that a file was recorded with, if the table has its rows. */
  public OptionalLong find(String path) {
    return number(id(path));
  }

  private OptionalLong number(String id) {
    long version = version(transaction, id);
    return version == TAKEN_BACK ? OptionalLong.empty() : OptionalLong.of(version);
  }

  public void record(String path, long number) {
    set(transaction, id(path), number);
  }

  /** Records a further number under the path itself, so that the path can be found again. */
  public void list(String path, long number) {
    set(transaction, listPrefix() + path, number);
  }

  public void unlist(String path) {
    list(path, TAKEN_BACK);
  }

  public OptionalLong findListed(String path) {
    return number(listPrefix() + path);
  }

  public void forEachListed(ObjLongConsumer<String> action) {
    String prefix = listPrefix();
    if (!transaction.createsTable()) {
      for (String id : transaction.snapshot().appIds()) {
        if (id.startsWith(prefix)) {
          action.accept(id.substring(prefix.length()), version(transaction, id));
        }
      }
    }
  }

  private String listPrefix() {
    return PREFIX + table.createdTime() + " ";
  }

  /** The parameters by which a commit lists the files that it loads. */
  public static Map<String, String> parameters(List<String> paths) {
    Map<String, String> parameters = new HashMap<>();
    for (int from = 0; from < paths.size(); from += PATHS_PER_PARAMETER) {
      parameters.put(
          parameter(from),
          Json.write(paths.subList(from, Math.min(from + PATHS_PER_PARAMETER, paths.size()))));
    }
    return parameters;
  }

  private static String parameter(int firstPath) {
    return "loadedFiles" + (firstPath == 0 ? "" : "." + firstPath);
  }

  /** The paths that {@link #parameters} gave a commit. */
  public static List<String> listedIn(DeltaLog log, long version) {
    return log.actions(version).stream()
        .filter(CommitInfo.class::isInstance)
        .flatMap(info -> listedIn((CommitInfo) info).stream())
        .toList();
  }

  public static List<String> listedIn(CommitInfo commit) {
    List<String> paths = new ArrayList<>();
    Map<String, String> parameters = commit.texts("operationParameters");
    for (int from = 0; parameters.containsKey(parameter(from)); from += PATHS_PER_PARAMETER) {
      List<?> some =
          Json.required(
              Json.parse("{\"paths\":" + parameters.get(parameter(from)) + "}"),
              "paths",
              List.class);
      some.forEach(path -> paths.add(String.valueOf(path)));
    }
    return paths;
  }

  private String id(String path) {
    // A table that is replaced has another time of creation, and so starts afresh.
    String file = table.createdTime() + " " + path;
    return PREFIX + UUID.nameUUIDFromBytes(file.getBytes(UTF_8));
  }

  private static long version(Transaction transaction, String id) {
    return transaction.createsTable()
        ? TAKEN_BACK
        : transaction.snapshot().appVersion(id).orElse(TAKEN_BACK);
  }

  private static void set(Transaction transaction, String id, long version) {
    if (version != version(transaction, id)) {
      transaction.setAppVersion(id, version);
    }
  }
}
