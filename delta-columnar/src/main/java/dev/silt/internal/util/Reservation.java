package dev.silt.internal.util;

/**
 * The bytes that one holder has from a {@link Memory}. Thread-safe. It can be used again after it
 * is closed.
 */
public final class Reservation implements AutoCloseable {
  private final Memory memory;
  private final Memory.Entry entry;

  Reservation(Memory memory, Memory.Use use) {
    this.memory = memory;
    entry = memory.new Entry(this, use);
  }

  public long bytes() {
    return entry.bytes();
  }

  /** Asks for bytes that the holder can do without. If refused, it spills or does less. */
  public boolean tryAdd(long bytes) {
    return memory.tryAdd(entry, bytes);
  }

  /** As {@link #tryAdd}, but a holder of too little to be worth a file is never refused. */
  public boolean tryAddUnlessSmall(long bytes) {
    if (bytes() + bytes > memory.budget() / 64) {
      return tryAdd(bytes);
    }
    add(bytes);
    return true;
  }

  /** As {@link #tryAdd}, for a new total. */
  public boolean tryResize(long bytes) {
    synchronized (memory) {
      return tryAdd(bytes - bytes());
    }
  }

  /**
   * Sets the total that the holder cannot do without, and may wait for it. Call it before
   * allocating, and where possible with no lock held.
   */
  public void require(long bytes) {
    synchronized (memory) {
      if (bytes != bytes()) {
        memory.addOrWait(entry, bytes - bytes());
      }
    }
  }

  /**
   * Waits while the account is overdrawn by others. A holder that {@link #add}s what it is given
   * calls this before it takes more.
   */
  public void awaitRoom() {
    memory.addOrWait(entry, 0);
  }

  /** Counts bytes that are already allocated, or gives some back. It never waits. */
  public void add(long bytes) {
    memory.add(entry, bytes);
  }

  /** As {@link #add}, for a new total. */
  public void resize(long bytes) {
    synchronized (memory) {
      add(bytes - bytes());
    }
  }

  @Override
  public void close() {
    resize(0);
  }
}
