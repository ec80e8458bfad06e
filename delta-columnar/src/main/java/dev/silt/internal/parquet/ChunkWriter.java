package dev.silt.internal.parquet;

import dev.silt.internal.skip.MinMax;
import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Selections;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and compresses the pages of one column chunk, and holds them until the row group ends.
 */
final class ChunkWriter {
  private static final int PAGE_BYTES = 1 << 20;
  private static final int DICTIONARY_BYTES = 1 << 20;

  private final FileColumn column;
  private final SchemaElement element;
  private final DataType type;
  private final Codec codec;
  private final @Nullable BloomSpec bloom;
  private final PageIndexBuilder statistics;
  private final List<byte[]> pages = new ArrayList<>();
  private final List<PageLocation> locations = new ArrayList<>();
  private final List<long[]> hashes = new ArrayList<>();
  private final List<Shredder.Part> pending = new ArrayList<>();
  private long pendingBytes;
  private @Nullable Dictionary dictionary;
  private boolean dictionaryOpen;
  private int dictionaryPages;
  private long rows;
  private long levels;
  private long hashed;
  private long storedBytes;
  private long uncompressedBytes;

  /** The buffers that a thread needs to encode a page. */
  static final class Scratch {
    private final ByteSink page = new ByteSink();
    private final ByteSink packed = new ByteSink();
    private int[] numbers = {};

    private int[] numbers(int count) {
      numbers = numbers.length < count ? new int[count] : numbers;
      return numbers;
    }
  }

  ChunkWriter(FileColumn column, Codec codec, @Nullable BloomSpec bloom) {
    this.column = column;
    this.codec = codec;
    this.bloom = bloom;
    element = column.asLeaf().element();
    type = column.type();
    statistics = new PageIndexBuilder(element);
    dictionaryOpen = type != Primitive.BOOLEAN;
  }

  /** The bytes that the chunk would take in the file now. */
  long storedBytes() {
    return storedBytes + (dictionary == null ? 0 : dictionary.byteSize() / 2);
  }

  /** The memory that the chunk holds between pages. */
  long heldBytes() {
    return storedBytes + 8 * hashed + (dictionary == null ? 0 : dictionary.heldBytes());
  }

  void add(Shredder.Part part, Scratch scratch) {
    pending.add(part);
    pendingBytes += PlainEncoder.size(element, part.values());
    if (pendingBytes >= PAGE_BYTES) {
      endPage(scratch);
    }
  }

  void endPage(Scratch scratch) {
    if (pending.isEmpty()) {
      return;
    }
    int count = pending.stream().mapToInt(Shredder.Part::levels).sum();
    List<Vector> values = pending.stream().map(Shredder.Part::values).toList();
    int present = values.stream().mapToInt(Vector::size).sum();
    scratch.page.clear();
    writeLevels(Shredder.Part::repetitions, column.depth(), count, scratch);
    writeLevels(Shredder.Part::definitions, column.definedAt(), count, scratch);
    Vector distinct = dictionaryOpen && present > 0 ? writeIds(values, present, scratch) : null;
    if (distinct == null) {
      (type == Primitive.BOOLEAN ? List.of(Vectors.concat(type, values)) : values)
          .forEach(part -> PlainEncoder.write(element, part, scratch.page));
    }
    MinMax summary = new MinMax();
    // NaNs are counted, so floating-point columns need every value.
    for (Vector part : distinct == null || type.isFloating() ? values : List.of(distinct)) {
      summary.add(part);
      if (bloom != null) {
        hashes.add(BloomFilters.hashes(element, part));
        hashed += part.size();
      }
    }
    summary.count(count - present, 0);
    statistics.add(summary, type.isFloating());

    DataPageHeader header =
        new DataPageHeader(
            count,
            distinct == null ? Encoding.PLAIN : Encoding.RLE_DICTIONARY,
            Encoding.RLE,
            Encoding.RLE);
    long offset = storedBytes;
    pages.add(
        seal(new PageHeader().setType(PageType.DATA_PAGE).setData_page_header(header), scratch));
    locations.add(new PageLocation(offset, (int) (storedBytes - offset), rows));
    rows += pending.stream().mapToInt(Shredder.Part::rows).sum();
    levels += count;
    pending.clear();
    pendingBytes = 0;
  }

  private void writeLevels(
      Function<Shredder.Part, int @Nullable []> levelsOf, int max, int count, Scratch scratch) {
    if (max == 0) {
      return;
    }
    ByteSink page = scratch.page;
    page.writeInt(0);
    int start = page.size();
    if (pending.stream().allMatch(part -> levelsOf.apply(part) == null)) {
      RleEncoder.writeRun(max, count, RleDecoder.width(max), page);
    } else {
      int[] all = scratch.numbers(count);
      int at = 0;
      for (Shredder.Part part : pending) {
        int[] own = levelsOf.apply(part);
        if (own == null) {
          Arrays.fill(all, at, at + part.levels(), max);
        } else {
          System.arraycopy(own, 0, all, at, part.levels());
        }
        at += part.levels();
      }
      RleEncoder.write(all, count, RleDecoder.width(max), page);
    }
    Bytes.putInt(page.array(), start - 4, page.size() - start);
  }

  /** Writes dictionary ids and returns the page's distinct values, or gives up and returns null. */
  private @Nullable Vector writeIds(List<Vector> values, int count, Scratch scratch) {
    Dictionary entries = dictionary == null ? new Dictionary(type) : dictionary;
    int[] ids = scratch.numbers(count);
    int known = entries.size();
    int at = 0;
    for (Vector part : values) {
      entries.encode(part, ids, at);
      at += part.size();
    }
    int width = RleDecoder.width(entries.size() - 1);
    // The first page decides whether a dictionary pays.
    if (dictionary == null
        && PlainEncoder.size(element, entries.values()) + (long) count * width / 8
            >= pendingBytes) {
      dictionaryOpen = false;
      return null;
    }
    dictionary = entries;
    // Numbers that recur only within their page are left to the codec, which does better on them.
    int added = entries.size() - known;
    boolean onlyLocal =
        dictionaryPages > 0
            && added > count / 8
            && added > 0.9 * known / dictionaryPages
            && LongVector.holds(type)
            && codec != Codec.UNCOMPRESSED;
    dictionaryOpen = entries.byteSize() < DICTIONARY_BYTES && !onlyLocal;
    dictionaryPages++;
    scratch.page.write(width);
    RleEncoder.write(ids, count, width, scratch.page);
    boolean[] used = new boolean[entries.size()];
    for (int i = 0; i < count; i++) {
      used[ids[i]] = true;
    }
    return entries.values().take(Selections.where(used.length, id -> used[id]));
  }

  /** Compresses the page in the scratch buffer, and puts its header before it. */
  private byte[] seal(PageHeader header, Scratch scratch) {
    try {
      ByteSink packed = scratch.packed;
      packed.clear();
      codec.compress(scratch.page, packed);
      ByteSink head = new ByteSink();
      Util.writePageHeader(
          header
              .setUncompressed_page_size(scratch.page.size())
              .setCompressed_page_size(packed.size())
              .setCrc(Bytes.checksum(packed.array(), 0, packed.size())),
          head);
      byte[] sealed = Arrays.copyOf(head.array(), head.size() + packed.size());
      System.arraycopy(packed.array(), 0, sealed, head.size(), packed.size());
      storedBytes += sealed.length;
      uncompressedBytes += head.size() + scratch.page.size();
      return sealed;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Chunk finish(Scratch scratch) {
    endPage(scratch);
    ColumnMetaData metadata =
        new ColumnMetaData()
            .setType(element.type)
            .setCodec(codec.thrift())
            .setNum_values(levels)
            .setStatistics(statistics.statistics())
            .setEncodings(new ArrayList<>(List.of(Encoding.RLE, Encoding.PLAIN)));
    int dataStart = 0;
    if (dictionary != null) {
      scratch.page.clear();
      PlainEncoder.write(element, dictionary.values(), scratch.page);
      pages.add(
          0,
          seal(
              new PageHeader()
                  .setType(PageType.DICTIONARY_PAGE)
                  .setDictionary_page_header(
                      new DictionaryPageHeader(dictionary.size(), Encoding.PLAIN)),
              scratch));
      dataStart = pages.get(0).length;
      metadata.setDictionary_page_offset(0).addToEncodings(Encoding.RLE_DICTIONARY);
      metadata.addToEncoding_stats(
          new PageEncodingStats(PageType.DICTIONARY_PAGE, Encoding.PLAIN, 1));
      metadata.addToEncoding_stats(
          new PageEncodingStats(PageType.DATA_PAGE, Encoding.RLE_DICTIONARY, dictionaryPages));
    }
    if (locations.size() > dictionaryPages) {
      metadata.addToEncoding_stats(
          new PageEncodingStats(
              PageType.DATA_PAGE, Encoding.PLAIN, locations.size() - dictionaryPages));
    }
    for (PageLocation location : locations) {
      location.setOffset(location.offset + dataStart);
    }
    metadata
        .setData_page_offset(dataStart)
        .setTotal_compressed_size(storedBytes)
        .setTotal_uncompressed_size(uncompressedBytes);
    BloomSpec spec = bloom;
    byte[] filter =
        spec == null
            ? null
            : Failures.io(
                    "index",
                    column.name(),
                    () -> Optional.ofNullable(BloomFilters.build(hashes, spec)))
                .orElse(null);
    dictionary = null;
    hashes.clear();
    hashed = filter == null ? 0 : filter.length / 8;
    return new Chunk(
        metadata,
        statistics.index(),
        new OffsetIndex(locations),
        filter,
        statistics.total(),
        out -> {
          for (byte[] page : pages) {
            out.write(page);
          }
        });
  }
}
