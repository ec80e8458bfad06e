package dev.silt.internal.edit;

import dev.silt.action.AddFile;
import dev.silt.errors.UnsupportedFeatureException;
import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;

/** The rows of one file that an operation touches, in ascending order, and what it does to each. */
final class FileEdits {
  private final AddFile file;
  private int count;
  private int[] positions = new int[16];
  private int[] actions = new int[16];
  private int[] sourceRows = new int[16];

  FileEdits(AddFile file) {
    this.file = file;
  }

  /** {@code action} indexes the operation's actions; {@code sourceRow} is -1 if there is none. */
  void add(long position, int action, int sourceRow) {
    if (position > Integer.MAX_VALUE) {
      throw new UnsupportedFeatureException(
          "The file %s has more than 2,147,483,647 rows, which is more than Silt edits. Split it with optimize().zOrderBy(...)."
              .formatted(file.path()));
    }
    if (count == positions.length) {
      positions = Arrays.copyOf(positions, count * 2);
      actions = Arrays.copyOf(actions, count * 2);
      sourceRows = Arrays.copyOf(sourceRows, count * 2);
    }
    positions[count] = (int) position;
    actions[count] = action;
    sourceRows[count++] = sourceRow;
  }

  AddFile file() {
    return file;
  }

  int count() {
    return count;
  }

  int position(int edit) {
    return positions[edit];
  }

  int action(int edit) {
    return actions[edit];
  }

  int sourceRow(int edit) {
    return sourceRows[edit];
  }

  /** The first edit at or after a position. */
  int firstFrom(long position) {
    int found =
        Arrays.binarySearch(positions, 0, count, (int) Math.min(position, Integer.MAX_VALUE));
    return found >= 0 ? found : -found - 1;
  }

  RoaringBitmap positions() {
    RoaringBitmap bitmap = new RoaringBitmap();
    bitmap.addN(positions, 0, count);
    return bitmap;
  }
}
