package dev.silt.internal.edit;

import dev.silt.action.AddFile;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.expr.Columns;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** The rows of one file that an operation touches, by their positions, and what it does to each. */
final class FileEdits {
  private final AddFile file;
  private final List<RoaringBitmap> byAction;

  /** The rows whose action reads a source row. */
  private final RoaringBitmap joined = new RoaringBitmap();

  private IntFunction<Columns> sources = Columns::none;

  FileEdits(AddFile file, int actions) {
    this.file = file;
    byAction = Stream.generate(RoaringBitmap::new).limit(actions).toList();
  }

  void add(long position, int action, boolean readsSource) {
    if (position > Integer.MAX_VALUE) {
      throw new UnsupportedFeatureException(
          "The file %s has more than 2,147,483,647 rows, which is more than Silt edits. Split it with optimize().zOrderBy(...)."
              .formatted(file.path()));
    }
    byAction.get(action).add((int) position);
    if (readsSource) {
      joined.add((int) position);
    }
  }

  /** {@code sources} gives the source rows of the next so many {@link #joined()} rows. */
  void sources(IntFunction<Columns> sources) {
    this.sources = sources;
  }

  Columns nextSources(int count) {
    return sources.apply(count);
  }

  AddFile file() {
    return file;
  }

  RoaringBitmap joined() {
    return joined;
  }

  RoaringBitmap positions(int action) {
    return byAction.get(action);
  }

  RoaringBitmap positions() {
    return RoaringBitmap.or(byAction.iterator());
  }
}
