package dev.silt.log;

import static java.util.Objects.requireNonNull;

import dev.silt.action.Action;
import dev.silt.action.AddFile;
import dev.silt.errors.CorruptDataException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A version's {@link FileSet}, built only when it is needed: from a checkpoint or an earlier
 * version's set, and the commits since.
 */
final class FileState {
  /** About what an action takes as an object, besides its text. */
  private static final long ACTION_BYTES = 400;

  private final Origin origin;
  private long version;
  private @Nullable Supplier<FileSet> base;
  private @Nullable Commits pending;
  private @Nullable FileSet files;
  private volatile boolean loaded;

  /** These two are read without waiting for a load. */
  private volatile long setBytes;

  private volatile long pendingBytes;

  /** The log that one kind of file actions comes from. */
  interface Origin {
    String table();

    /** Builds a version's set from the log as it is now, after a failure or none. */
    FileSet reload(long version, @Nullable CorruptDataException failure);

    /** Hears that a set has been built. */
    void loaded();
  }

  /** A list that later versions extend without copying it. */
  private record Commits(List<Action> actions, @Nullable Commits earlier) {}

  FileState(Origin origin, Supplier<FileSet> base) {
    this.origin = origin;
    this.base = base;
  }

  /** Returns the state at the version that more actions lead to. */
  synchronized FileState then(long newVersion, List<Action> actions) {
    FileSet built = files;
    FileState next = new FileState(origin, built != null ? () -> built : requireNonNull(base));
    next.version = newVersion;
    next.pending = new Commits(actions, pending);
    next.loaded = loaded;
    next.setBytes = setBytes;
    next.pendingBytes = pendingBytes + actions.stream().mapToLong(FileState::heapBytes).sum();
    return next;
  }

  private static long heapBytes(Action action) {
    return ACTION_BYTES
        + (action instanceof AddFile add && add.stats() != null ? add.stats().length() : 0);
  }

  /** The same state, holding nothing until it is needed. */
  FileState unloaded() {
    Origin log = origin;
    long own = version;
    FileState state = new FileState(log, () -> log.reload(own, null));
    state.version = own;
    return state;
  }

  /** The heap that the set, or the one it will be built from, takes. */
  long setBytes() {
    return setBytes;
  }

  /** The heap that the commits take which are not yet in the set. */
  long pendingBytes() {
    return pendingBytes;
  }

  /** Whether the set can be had without reading a checkpoint. */
  boolean isLoaded() {
    return loaded;
  }

  FileSet get() {
    FileSet set;
    synchronized (this) {
      if (files != null) {
        return files;
      }
      set = build();
      files = set;
      setBytes = set.heapBytes();
      pendingBytes = 0;
      loaded = true;
      base = null;
      pending = null;
    }
    origin.loaded();
    return set;
  }

  private FileSet build() {
    Deque<List<Action>> inOrder = new ArrayDeque<>();
    for (Commits commits = pending; commits != null; commits = commits.earlier) {
      inOrder.addFirst(commits.actions);
    }
    FileChanges changes = new FileChanges(origin.table());
    inOrder.forEach(actions -> actions.forEach(changes::apply));
    try {
      return requireNonNull(base).get().apply(changes);
    } catch (CorruptDataException e) {
      return origin.reload(version, e);
    }
  }
}
