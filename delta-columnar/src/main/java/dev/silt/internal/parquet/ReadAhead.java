package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageLocation;

/**
 * Fetches the column chunks of one row group of a remote file before they are decoded. Only the
 * pages of some rows are fetched, neighbouring chunks share a request, and a long chunk is read a
 * window ahead.
 */
final class ReadAhead {
  private static final int MIN_WINDOW = 32 << 10;
  private static final int MAX_WINDOW = 2 << 20;
  private static final int MAX_REQUEST = 8 << 20;

  /** Fetching this many bytes in vain is quicker than another request. */
  private static final int MAX_GAP = 256 << 10;

  private final ParquetFile file;
  private final int group;
  private final long fromRow;
  private final long toRow;
  private final long window;
  private final ScanBuffers buffers;
  private final Map<Integer, ChunkInput> chunks = new HashMap<>();

  /** Fetched bytes, which are on the account for as long as some chunk needs them. */
  private static final class Piece {
    final long start;
    final long end;
    final FutureTask<byte[]> bytes;
    int users = 1;

    Piece(long start, long end, FutureTask<byte[]> bytes) {
      this.start = start;
      this.end = end;
      this.bytes = bytes;
    }
  }

  private record Wanted(ChunkInput chunk, long start, long end) {}

  /** The more {@code leaves} are to be read, the less is fetched of each at a time. */
  ReadAhead(
      ParquetFile file, int group, long fromRow, long toRow, long leaves, ScanBuffers buffers) {
    this.buffers = buffers;
    long share = file.memory().budget() / 8 / Math.max(1, leaves);
    window = Math.max(MIN_WINDOW, Math.min(MAX_WINDOW, share));
    this.file = file;
    this.group = group;
    this.fromRow = fromRow;
    this.toRow = toRow;
  }

  boolean has(FileColumn column) {
    return column.leaves().anyMatch(leaf -> chunks.containsKey(leaf.asLeaf().index()));
  }

  /** Starts fetching the first bytes of the columns. */
  void fetch(List<FileColumn> columns) {
    List<Wanted> wanted = new ArrayList<>();
    columns.stream()
        .flatMap(FileColumn::leaves)
        .forEach(
            leaf -> chunks.computeIfAbsent(leaf.asLeaf().index(), index -> plan(leaf, wanted)));
    wanted.sort(Comparator.comparingLong(Wanted::start));
    for (int from = 0, to; from < wanted.size(); from = to) {
      long start = wanted.get(from).start;
      long end = wanted.get(from).end;
      for (to = from + 1;
          to < wanted.size()
              && wanted.get(to).start - end <= Math.min(MAX_GAP, window)
              && wanted.get(to).end - start <= MAX_REQUEST;
          to++) {
        end = Math.max(end, wanted.get(to).end);
      }
      Piece piece = require(start, end);
      piece.users = to - from;
      wanted.subList(from, to).forEach(each -> each.chunk.pieces.add(piece));
    }
  }

  /** The file as the reader of one fetched leaf sees it. */
  FileInput input(FileColumn leaf) {
    return requireNonNull(chunks.get(leaf.asLeaf().index()));
  }

  private ChunkInput plan(FileColumn leaf, List<Wanted> wanted) {
    ColumnMetaData stored = file.chunk(group, leaf).meta_data;
    long start = PageReader.start(stored);
    long end = start + stored.total_compressed_size;
    long first = start;
    List<PageLocation> pages =
        toRow - fromRow < file.rows(group) && leaf.depth() == 0
            ? file.pages(group, leaf)
            : List.of();
    if (!pages.isEmpty()) {
      PageLocation last = pages.get(PageReader.containing(pages, toRow - 1));
      end = last.offset + last.compressed_page_size;
      first = pages.get(PageReader.containing(pages, fromRow)).offset;
    }
    ChunkInput chunk = new ChunkInput(end + PageReader.READ_AHEAD + 1);
    if (!pages.isEmpty() && pages.get(0).offset > start) {
      wanted.add(
          new Wanted(
              chunk,
              start,
              Math.min(pages.get(0).offset + PageReader.READ_AHEAD + 1, start + window)));
    }
    wanted.add(new Wanted(chunk, first, Math.min(chunk.limit, first + window)));
    return chunk;
  }

  private Piece require(long start, long wantedEnd) {
    long end = Math.min(wantedEnd, file.input().length());
    buffers.require(end - start);
    return request(start, end);
  }

  private Piece request(long start, long end) {
    return new Piece(
        start,
        end,
        Workers.REMOTE.start(
            () -> file.isClosed() ? new byte[0] : file.bytes(start, Math.toIntExact(end - start))));
  }

  private final class ChunkInput implements FileInput {
    private final Deque<Piece> pieces = new ArrayDeque<>();

    /** Where the bytes that the scan needs end. */
    private final long limit;

    ChunkInput(long limit) {
      this.limit = Math.min(limit, length());
    }

    @Override
    public String name() {
      return file.name();
    }

    @Override
    public long length() {
      return file.input().length();
    }

    @Override
    public void read(long position, byte[] into, int offset, int count) {
      // The next read may go back over the end of this one, but not before its start.
      dropBefore(position);
      for (int done = 0; done < count; ) {
        long at = position + done;
        // Of a large page, only the end is kept.
        dropBefore(Math.min(at, position + count - window));
        Piece piece =
            pieces.stream()
                .filter(each -> each.start <= at && at < each.end)
                .findFirst()
                .orElse(null);
        if (piece == null) {
          piece = require(at, nextEnd(at, position + count));
          pieces.add(piece);
        }
        long fetched = pieces.getLast().end;
        long end = nextEnd(fetched, position + count);
        if (piece.equals(pieces.getLast()) && end > fetched && buffers.tryAdd(end - fetched)) {
          pieces.add(request(fetched, end));
        }
        int length = (int) Math.min(count - done, piece.end - at);
        System.arraycopy(
            Workers.REMOTE.await(piece.bytes),
            (int) (at - piece.start),
            into,
            offset + done,
            length);
        done += length;
      }
    }

    /** Where to end a request for bytes of which those up to {@code needed} are waited for. */
    private long nextEnd(long start, long needed) {
      return Math.max(Math.min(needed, start + MAX_REQUEST), Math.min(limit, start + window));
    }

    private void dropBefore(long position) {
      for (Iterator<Piece> each = pieces.iterator(); each.hasNext(); ) {
        Piece piece = each.next();
        if (piece.end <= position) {
          each.remove();
          buffers.add(--piece.users == 0 ? piece.start - piece.end : 0);
        }
      }
    }

    @Override
    public void close() {}
  }
}
