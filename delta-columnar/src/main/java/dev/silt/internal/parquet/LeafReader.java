package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Names;
import dev.silt.internal.util.ValueLimit;
import dev.silt.types.DataType;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Decodes the pages of one column chunk, in bulk. */
final class LeafReader implements ColumnReader {
  private static final int LOOK_AHEAD = 1024;
  private static final int MAX_ELEMENTS = 1 << 25;

  /** Decoding single values pays if no more than one in so many is wanted. */
  private static final int SPARSE = 4;

  /** Vectors take their values out of a larger dictionary, so that they do not keep it alive. */
  private static final int SHARED_DICTIONARY_BYTES = 8 << 20;

  private static final int REUSED_LEVELS = ScanBuffers.REUSED_BYTES / 4;

  private static final Decoder NO_PAGE =
      (count, positions) -> {
        throw new IllegalStateException();
      };

  private final FileColumn column;
  private final DataType type;
  private final UnaryOperator<Vector> convert;
  private final PageReader pages;
  private final Runnable onPageRead;
  private long chunkRemaining;
  private int pageRemaining;
  private @Nullable Vector dictionary;

  /** Shared by all reads that find only NULLs. */
  private @Nullable Vector allNull;

  private @Nullable RleDecoder definitionRuns;
  private @Nullable RleDecoder repetitionRuns;
  private Decoder values = NO_PAGE;
  private byte[] body = {};
  private int[] scratch = {};

  /** Repetition levels that were decoded to find the end of a row, and are not yet used. */
  private int[] ahead = {};

  private int aheadFrom;
  private int aheadTo;

  private int levelCount;
  private int[] definitions = {};
  private int[] repetitions = {};

  /** Whether all definition levels are the highest. They are then not filled in. */
  private boolean allDefined;

  LeafReader(
      PageReader pages,
      FileColumn column,
      DataType type,
      UnaryOperator<Vector> convert,
      Runnable onPageRead) {
    this.column = column;
    this.type = type;
    this.convert = convert;
    this.onPageRead = onPageRead;
    this.pages = pages;
    chunkRemaining = pages.values();
  }

  @Override
  public LeafReader levels() {
    return this;
  }

  @Override
  public Vector read(int rows) {
    return read(rows, null);
  }

  @Override
  public Vector pick(int rows, int[] chosen) {
    return chosen.length > rows / SPARSE ? read(rows).take(chosen) : read(rows, chosen);
  }

  private Vector read(int rows, int @Nullable [] chosen) {
    levelCount = 0;
    allDefined = true;
    definitions = trim(definitions);
    repetitions = trim(repetitions);
    List<Vector> parts = new ArrayList<>();
    if (column.depth() == 0) {
      while (levelCount < rows) {
        if (pageRemaining == 0) {
          nextPage(0);
        }
        consume(Math.min(pageRemaining, rows - levelCount), chosen, parts);
      }
      levelCount = chosen == null ? rows : chosen.length;
      for (int i = 0; chosen != null && !allDefined && i < levelCount; i++) {
        definitions[i] = definitions[chosen[i]];
      }
    } else {
      readRepeated(rows, parts);
    }
    if (parts.isEmpty() && column.depth() == 0) {
      allNull =
          allNull != null && allNull.size() == levelCount
              ? allNull
              : Vectors.nulls(type, levelCount);
      return allNull;
    }
    Vector present = parts.size() == 1 ? parts.get(0) : Vectors.concat(type, parts);
    return allDefined ? present : spread(present);
  }

  @Override
  public void skip(long rows) {
    for (long left = rows; left > 0; ) {
      if (column.depth() == 0 && left >= pageRemaining) {
        left -= pageRemaining;
        left -= nextPage(left);
      } else {
        int count = (int) Math.min(left, Batch.ROWS);
        read(count, new int[0]);
        left -= count;
      }
    }
  }

  private void readRepeated(int rows, List<Vector> parts) {
    int started = 0;
    while (pageRemaining > 0 || chunkRemaining > 0) {
      if (pageRemaining == 0) {
        nextPage(0);
      }
      if (aheadFrom == aheadTo) {
        aheadFrom = 0;
        aheadTo = Math.min(pageRemaining, LOOK_AHEAD);
        ahead = grow(ahead, aheadTo);
        requireNonNull(repetitionRuns).read(ahead, 0, aheadTo);
      }
      int end = aheadFrom;
      for (; end < aheadTo && (ahead[end] != 0 || started < rows); end++) {
        started += ahead[end] == 0 ? 1 : 0;
      }
      if (levelCount > MAX_ELEMENTS) {
        throw new UnsupportedFeatureException(
            "The column %s has more than 33,554,432 elements in %s rows. Spread them over more rows."
                .formatted(Names.quote(column.asLeaf().path()), started));
      }
      // Elements take as many copies to read as to write.
      ValueLimit.WRITTEN_VALUE.check(pages.column(), 8L * (levelCount - started));
      repetitions = grow(repetitions, levelCount + end - aheadFrom);
      System.arraycopy(ahead, aheadFrom, repetitions, levelCount, end - aheadFrom);
      consume(end - aheadFrom, null, parts);
      aheadFrom = end;
      if (end < aheadTo) {
        break;
      }
    }
    if (started < rows) {
      throw tooFewValues();
    }
  }

  /** Takes {@code count} definition levels from the page, and the values that they announce. */
  private void consume(int count, int @Nullable [] chosen, List<Vector> parts) {
    int max = column.definedAt();
    int present = count;
    if (count > 0
        && definitionRuns != null
        && !(allDefined && definitionRuns.skipRun(max, count))) {
      definitions = grow(definitions, levelCount + count);
      if (allDefined) {
        Arrays.fill(definitions, 0, levelCount, max);
      }
      definitionRuns.read(definitions, levelCount, count);
      present = 0;
      for (int i = levelCount; i < levelCount + count; i++) {
        present += definitions[i] == max ? 1 : 0;
      }
      allDefined &= present == count;
    }
    if (present > 0) {
      parts.add(checked(values.next(present, chosen == null ? null : positions(chosen, count))));
    }
    levelCount += count;
    pageRemaining -= count;
    if (pageRemaining == 0) {
      closePage();
    }
  }

  private Vector checked(Vector decoded) {
    if (decoded instanceof BytesVector bytes
        && bytes.data().length > ValueLimit.READ_VALUE.bytes()) {
      ValueLimit.READ_VALUE.check(pages.column(), Vectors.longest(bytes));
    }
    return decoded;
  }

  private void closePage() {
    pageRemaining = 0;
    values = NO_PAGE;
    definitionRuns = null;
    repetitionRuns = null;
    body = new byte[0];
    pages.spent();
  }

  /**
   * Where the chosen rows among the next {@code count} are among their values that are not NULL.
   */
  private int[] positions(int[] chosen, int count) {
    int[] positions = new int[chosen.length];
    int found = 0;
    int level = levelCount;
    int value = 0;
    for (int row : chosen) {
      if (row >= levelCount
          && row < levelCount + count
          && (allDefined || definitions[row] == column.definedAt())) {
        for (; !allDefined && level < row; level++) {
          value += definitions[level] == column.definedAt() ? 1 : 0;
        }
        positions[found++] = allDefined ? row - levelCount : value;
      }
    }
    return Arrays.copyOf(positions, found);
  }

  private Vector spread(Vector present) {
    int definedAt = column.definedAt();
    int slotAt = column.slotAt();
    int[] positions = new int[present.size() + 1];
    int slots = 0;
    for (int i = 0, next = 0; i < levelCount; i++) {
      positions[next] = slots;
      next += definitions[i] == definedAt ? 1 : 0;
      slots += definitions[i] >= slotAt ? 1 : 0;
    }
    return slots == present.size() ? present : Vectors.spread(present, positions, slots);
  }

  /** Which values of a struct or list around this leaf were NULL in the last read. */
  boolean @Nullable [] nulls(FileColumn outer, int size) {
    if (allDefined) {
      return null;
    }
    boolean[] nulls = new boolean[size];
    boolean any = false;
    for (int i = 0, slot = 0; i < levelCount; i++) {
      if (starts(outer, i)) {
        nulls[slot] = definitions[i] < outer.definedAt();
        any |= nulls[slot++];
      }
    }
    return any ? nulls : null;
  }

  /** How many values of a column around this leaf the last read covered. */
  int size(FileColumn outer) {
    if (column.depth() == 0) {
      return levelCount;
    }
    int size = 0;
    for (int i = 0; i < levelCount; i++) {
      size += starts(outer, i) ? 1 : 0;
    }
    return size;
  }

  /** Where each value of a list around this leaf starts among the elements of the last read. */
  int[] offsets(FileColumn list, int size) {
    FileColumn element = list.children().get(0);
    int[] offsets = new int[size + 1];
    for (int i = 0, slot = 0, elements = 0; i < levelCount; i++) {
      slot += starts(list, i) ? 1 : 0;
      elements += starts(element, i) ? 1 : 0;
      offsets[slot] = elements;
    }
    return offsets;
  }

  private boolean starts(FileColumn outer, int level) {
    return (column.depth() == 0 || repetitions[level] <= outer.depth())
        && (allDefined || definitions[level] >= outer.slotAt());
  }

  /**
   * Opens the next data page, after passing over pages with up to {@code skippable} values in all.
   */
  private long nextPage(long skippable) {
    closePage();
    long skipped = 0;
    while (pageRemaining == 0 && (skippable == 0 || skipped < skippable)) {
      if (chunkRemaining <= 0) {
        throw tooFewValues();
      }
      // Without lists a value is a row, so the offset index can tell where to go on.
      long jumped =
          skippable - skipped > Batch.ROWS
              ? pages.jump(pages.values() - chunkRemaining, skippable - skipped)
              : 0;
      if (jumped > 0) {
        chunkRemaining -= jumped;
        skipped += jumped;
        continue;
      }
      PageHeader header = pages.header();
      if (header.type == PageType.DICTIONARY_PAGE) {
        readDictionary(header);
        continue;
      }
      int count = PageReader.values(header);
      if (count < 0 || count > chunkRemaining) {
        throw new IllegalArgumentException("a page claims more values than its column has");
      }
      chunkRemaining -= count;
      if (skipped + count <= skippable) {
        pages.skip(header);
        skipped += count;
      } else {
        open(header, count);
      }
    }
    return skipped;
  }

  private void readDictionary(PageHeader header) {
    dictionary =
        convert.apply(
            plain(pages.body(header), 0, header.uncompressed_page_size)
                .next(header.dictionary_page_header.num_values, null));
    pages.buffers().add(dictionary.byteSize());
    pages.close();
  }

  private void open(PageHeader header, int count) {
    onPageRead.run();
    body = pages.body(header);
    ByteBuffer page =
        ByteBuffer.wrap(body, 0, header.uncompressed_page_size).order(ByteOrder.LITTLE_ENDIAN);
    Encoding encoding;
    if (header.type == PageType.DATA_PAGE) {
      DataPageHeader v1 = header.data_page_header;
      repetitionRuns = levelsV1(page, true, v1.repetition_level_encoding, count);
      definitionRuns = levelsV1(page, false, v1.definition_level_encoding, count);
      encoding = v1.encoding;
    } else {
      DataPageHeaderV2 v2 = header.data_page_header_v2;
      repetitionRuns = runs(page, v2.repetition_levels_byte_length, column.depth());
      definitionRuns = runs(page, v2.definition_levels_byte_length, column.definedAt());
      encoding = v2.encoding;
    }
    // A page of NULLs may hold no bytes at all for its values.
    Lazy<Decoder> decoder = new Lazy<>(() -> decoder(page, encoding, count));
    values = (wanted, positions) -> decoder.get().next(wanted, positions);
    pageRemaining = count;
  }

  private @Nullable RleDecoder levelsV1(
      ByteBuffer page, boolean repetition, Encoding encoding, int count) {
    int max = repetition ? column.depth() : column.definedAt();
    if (max == 0 || encoding == Encoding.RLE) {
      return max == 0 ? null : runs(page, page.getInt(), max);
    }
    int start = page.position();
    page.position(Math.toIntExact(start + ((long) count * RleDecoder.width(max) + 7) / 8));
    return RareEncodings.levels(column, repetition, body, start, page.position(), count);
  }

  private @Nullable RleDecoder runs(ByteBuffer page, int length, int max) {
    int start = page.position();
    page.position(start + length);
    return max == 0 ? null : new RleDecoder(body, start, start + length, RleDecoder.width(max));
  }

  private Decoder decoder(ByteBuffer page, Encoding encoding, int valueCount) {
    if (encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY) {
      int width = page.get();
      return lookUp(
          requireNonNull(dictionary, "a column lacks its dictionary"),
          new RleDecoder(body, page.position(), page.limit(), width));
    }
    if (encoding == Encoding.RLE) {
      return lookUp(
          convert.apply(PlainDecoder.longs(new long[] {0, 1})),
          requireNonNull(runs(page, page.getInt(), 1)));
    }
    Decoder stored =
        encoding == Encoding.PLAIN
            ? plain(body, page.position(), page.limit())
            : RareEncodings.values(
                column, encoding, body, page.position(), page.limit(), valueCount);
    return (count, positions) -> convert.apply(stored.next(count, positions));
  }

  private PlainDecoder plain(byte[] page, int start, int end) {
    return new PlainDecoder(column.asLeaf().element(), page, start, end);
  }

  private Decoder lookUp(Vector entries, RleDecoder runs) {
    return (count, positions) -> {
      int[] ids;
      if (positions != null) {
        ids = runs.pick(count, positions);
      } else {
        ids = entries instanceof LongVector && scratch.length == count ? scratch : new int[count];
        runs.read(ids, 0, count);
      }
      if (entries instanceof LongVector) {
        scratch = ids;
        return entries.take(ids);
      }
      int outside = 0;
      for (int id : ids) {
        outside |= id | (entries.size() - 1 - id);
      }
      if (outside < 0) {
        throw new IllegalArgumentException("a page points outside its dictionary");
      }
      Vector found =
          entries.nulls() == null
              ? new BytesVector(type, ids.length, (BytesVector) entries, ids, null)
              : entries.take(ids);
      return entries.byteSize() > SHARED_DICTIONARY_BYTES ? found.compact() : found;
    };
  }

  private int[] grow(int[] array, int needed) {
    if (needed <= array.length) {
      return array;
    }
    int length = Math.max(needed, array.length * 2);
    pages.buffers().require(4L * (length - array.length));
    return Arrays.copyOf(array, length);
  }

  private int[] trim(int[] array) {
    if (array.length <= REUSED_LEVELS) {
      return array;
    }
    pages.buffers().add(-4L * array.length);
    return new int[0];
  }

  private IllegalArgumentException tooFewValues() {
    return new IllegalArgumentException(
        "its column "
            + Names.quote(column.asLeaf().path())
            + " has fewer values than there are rows");
  }
}
