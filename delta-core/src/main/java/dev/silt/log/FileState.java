package dev.silt.log;

import static java.util.Objects.requireNonNull;

import dev.silt.action.Action;
import dev.silt.errors.CorruptDataException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A version's {@link FileSet}, built only when it is needed: from a checkpoint or an earlier
 * version's set, and the commits since.
 */
final class FileState {
  private final String table;
  private final BiFunction<Long, CorruptDataException, FileSet> reload;
  private long version;
  private @Nullable Supplier<FileSet> base;
  private @Nullable Commits pending;
  private @Nullable FileSet files;
  private volatile boolean loaded;

  /** A list that later versions extend without copying it. */
  private record Commits(List<Action> actions, @Nullable Commits earlier) {}

  /** {@code reload} builds a version's set anew if the base fails. */
  FileState(
      String table,
      Supplier<FileSet> base,
      BiFunction<Long, CorruptDataException, FileSet> reload) {
    this.reload = reload;
    this.table = table;
    this.base = base;
  }

  /** Returns the state at the version that more actions lead to. */
  synchronized FileState then(long newVersion, List<Action> actions) {
    FileSet built = files;
    FileState next =
        new FileState(table, built != null ? () -> built : requireNonNull(base), reload);
    next.version = newVersion;
    next.pending = new Commits(actions, pending);
    next.loaded = loaded;
    return next;
  }

  /** Whether the set can be had without reading a checkpoint. */
  boolean isLoaded() {
    return loaded;
  }

  synchronized FileSet get() {
    if (files == null) {
      Deque<List<Action>> inOrder = new ArrayDeque<>();
      for (Commits commits = pending; commits != null; commits = commits.earlier) {
        inOrder.addFirst(commits.actions);
      }
      FileChanges changes = new FileChanges(table);
      inOrder.forEach(actions -> actions.forEach(changes::apply));
      try {
        files = requireNonNull(base).get().apply(changes);
      } catch (CorruptDataException e) {
        files = reload.apply(version, e);
      }
      loaded = true;
      base = null;
      pending = null;
    }
    return files;
  }
}
