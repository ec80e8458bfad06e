package dev.silt.internal.parquet;

import dev.silt.internal.util.Cached;
import dev.silt.internal.util.Memory;
import dev.silt.io.FileInput;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Opens files that never change. One with several row groups may be opened for each of them, so its
 * footer is kept for as long as the account has room.
 */
public final class Footers {
  private final Memory memory;
  private final Map<String, Kept> kept = new ConcurrentHashMap<>();

  /** A footer that the account has given up is still shared while any open file has it. */
  private record Kept(Cached<Footer> cached, WeakReference<Footer> inUse) {}

  public Footers(Memory memory) {
    this.memory = memory;
  }

  /** As {@link ParquetFile#open(FileInput, Memory)}. */
  public ParquetFile open(FileInput input) {
    Kept known = kept.get(input.name());
    Footer footer = known == null ? null : known.cached.get();
    if (footer == null && known != null) {
      footer = known.inUse.get();
    }
    ParquetFile file = ParquetFile.open(input, memory, footer);
    if (footer == null && file.rowGroups() > 1) {
      Footer read = file.sharedFooter();
      kept.put(
          input.name(), new Kept(memory.cache(read, read.heapBytes), new WeakReference<>(read)));
    }
    return file;
  }
}
