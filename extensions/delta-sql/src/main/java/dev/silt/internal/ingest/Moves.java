package dev.silt.internal.ingest;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.StorageException;
import dev.silt.internal.read.FileTree;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Workers;
import dev.silt.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds the loaded files that have been renamed: their content is at another path, and no longer at
 * their own. A file is read for this only if another of its size was loaded.
 */
final class Moves {
  /** What is now at the path of a loaded file. */
  private enum Place {
    SAME,
    /** The same content with another time. */
    REWRITTEN,
    CHANGED,
    GONE,
    UNREADABLE
  }

  /**
   * A loaded file.
   *
   * @param names those that lead to it through links to folders; its rows have the first's origin
   */
  record Loaded(String path, List<String> names, Fingerprint record) {}

  /** The files that were loaded under another path, and which they were. */
  final Map<Verdict, Loaded> moved = new LinkedHashMap<>();

  /** New files that may be such files, but may as well have been delivered again. */
  final Map<Verdict, Loaded> doubtful = new LinkedHashMap<>();

  private final Storage storage;
  private final Ledger ledger;
  private final Workers workers;
  private final Set<String> left = new HashSet<>();
  private final Map<Loaded, Place> places = new HashMap<>();

  Moves(List<Verdict> files, Storage storage, Ledger ledger, FileOptions options, Workers workers) {
    this.storage = storage;
    this.ledger = ledger;
    this.workers = workers;
    Map<Verdict, List<Loaded>> twins =
        twins(files.stream().filter(Moves::mayHaveMoved).toList(), options);
    // A rename keeps the time, so these claims come first.
    twins.forEach(
        (file, loaded) ->
            first(
                    file,
                    loaded,
                    twin ->
                        twin.record.hasTimeOf(file.file().entry())
                            && place(twin) != Place.SAME
                            && place(twin) != Place.UNREADABLE)
                .ifPresent(twin -> move(file, twin)));
    // A rotation may also copy a file and then empty it.
    twins.forEach(
        (file, loaded) -> {
          if (isNew(file)) {
            first(file, loaded, twin -> place(twin) == Place.CHANGED)
                .ifPresent(twin -> move(file, twin));
          }
        });
    twins.forEach(
        (file, loaded) -> {
          if (isNew(file)) {
            first(
                    file,
                    loaded,
                    twin -> place(twin) == Place.GONE || place(twin) == Place.UNREADABLE)
                .ifPresent(twin -> doubtful.put(file, twin));
          }
        });
  }

  /** Whether a file is new, as it also is where the one that it was compared with has moved. */
  boolean isNew(Verdict file) {
    return !moved.containsKey(file)
        && (file.earlier() == null
            || file.names().stream()
                .anyMatch(name -> left.contains(name) && file.earlier().equals(ledger.find(name))));
  }

  private static boolean mayHaveMoved(Verdict file) {
    Storage.Entry entry = file.file().entry();
    return entry.size() > 0
        && (file.same() == null || !requireNonNull(file.earlier()).hasTimeOf(entry));
  }

  private Optional<Loaded> first(Verdict file, List<Loaded> twins, Predicate<Loaded> test) {
    return twins.stream()
        .filter(twin -> !left.contains(twin.names.get(0)))
        .filter(twin -> twin.names.stream().noneMatch(file.names()::contains))
        .filter(test)
        .findFirst();
  }

  private void move(Verdict file, Loaded from) {
    moved.put(file, from);
    left.addAll(from.names);
  }

  /** For each file, the loaded ones that had its content. */
  private Map<Verdict, List<Loaded>> twins(List<Verdict> files, FileOptions options) {
    Map<Verdict, List<Loaded>> twins = new LinkedHashMap<>();
    if (files.isEmpty()) {
      return twins;
    }
    Map<Long, List<String>> bySize =
        ledger.namesBySize(files.stream().map(Moves::sizeKey).collect(Collectors.toSet()));
    List<Verdict> candidates =
        files.stream()
            .filter(
                file -> !file.names().containsAll(bySize.getOrDefault(sizeKey(file), List.of())))
            .toList();
    Map<Long, List<String>> byContent =
        bySize.values().stream()
            .flatMap(List::stream)
            .sorted()
            .collect(Collectors.groupingBy(name -> requireNonNull(ledger.find(name)).content()));
    List<Long> contents =
        workers.orRemote(storage.isRemote()).map(candidates, file -> content(file, options));
    Map<Long, List<Loaded>> loaded = new HashMap<>();
    for (int i = 0; i < candidates.size(); i++) {
      Verdict file = candidates.get(i);
      List<String> names = byContent.get(contents.get(i));
      if (names != null) {
        twins.put(file, loaded.computeIfAbsent(contents.get(i), key -> loaded(names, file.file())));
      }
    }
    return twins;
  }

  private static long sizeKey(Verdict file) {
    return Fingerprint.sizeBits(file.file().entry().size());
  }

  private long content(Verdict file, FileOptions options) {
    try {
      return file.same() != null
          ? file.same().content()
          : Fingerprint.digest(storage, file.file(), workers);
    } catch (StorageException e) {
      if (!options.skipsCorruptFiles()) {
        throw e;
      }
      // No content is negative. Screening will report the file.
      return -1;
    }
  }

  private List<Loaded> loaded(List<String> names, ParquetFiles.Found beside) {
    Map<String, List<String>> byPath = new LinkedHashMap<>();
    for (String name : names) {
      String path = ledger.path(name, beside);
      if (path != null) {
        int slash = Math.max(0, path.lastIndexOf('/'));
        String direct =
            slash == 0 ? path : FileTree.target(path.substring(0, slash)) + path.substring(slash);
        List<String> aliases = byPath.computeIfAbsent(direct, key -> new ArrayList<>());
        aliases.add(direct.equals(path) ? aliases.size() : 0, name);
      }
    }
    List<Loaded> loaded = new ArrayList<>();
    byPath.forEach(
        (path, aliases) ->
            loaded.add(new Loaded(path, aliases, requireNonNull(ledger.find(aliases.get(0))))));
    return loaded;
  }

  private Place place(Loaded file) {
    return places.computeIfAbsent(file, this::look);
  }

  private Place look(Loaded file) {
    try {
      Storage.Entry now = FileTree.current(storage, file.path).orElse(null);
      if (now == null || now.kind() != Storage.Kind.FILE) {
        return Place.GONE;
      } else if (file.record.hasStampOf(now)) {
        return Place.SAME;
      } else if (!file.record.mayBeOf(now)
          || file.record.content()
              != Fingerprint.digest(storage, new ParquetFiles.Found(file.path, "", now), workers)) {
        return Place.CHANGED;
      }
      return file.record.hasTimeOf(now) ? Place.SAME : Place.REWRITTEN;
    } catch (StorageException e) {
      return Place.UNREADABLE;
    }
  }
}
