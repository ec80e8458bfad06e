package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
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
  private static final int WINDOW = 2 << 20;
  private static final int MAX_REQUEST = 8 << 20;

  /** Fetching this many bytes in vain is quicker than another request. */
  private static final int MAX_GAP = 256 << 10;

  private final ParquetFile file;
  private final int group;
  private final long fromRow;
  private final long toRow;
  private final Map<Integer, ChunkInput> chunks = new HashMap<>();

  private record Piece(long start, long end, FutureTask<byte[]> bytes) {}

  private record Wanted(ChunkInput chunk, long start, long end) {}

  ReadAhead(ParquetFile file, int group, long fromRow, long toRow) {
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
              && wanted.get(to).start - end <= MAX_GAP
              && wanted.get(to).end - start <= MAX_REQUEST;
          to++) {
        end = Math.max(end, wanted.get(to).end);
      }
      Piece piece = request(start, end);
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
              Math.min(pages.get(0).offset + PageReader.READ_AHEAD + 1, start + WINDOW)));
    }
    wanted.add(new Wanted(chunk, first, Math.min(chunk.limit, first + WINDOW)));
    return chunk;
  }

  private Piece request(long start, long wantedEnd) {
    long end = Math.min(wantedEnd, file.input().length());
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
      pieces.removeIf(piece -> piece.end <= position);
      for (int done = 0; done < count; ) {
        long at = position + done;
        Piece piece =
            pieces.stream()
                .filter(each -> each.start <= at && at < each.end)
                .findFirst()
                .orElse(null);
        if (piece == null) {
          piece = request(at, Math.max(position + count, Math.min(limit, at + WINDOW)));
          pieces.add(piece);
        }
        long fetched = pieces.getLast().end;
        if (piece.equals(pieces.getLast()) && fetched < limit) {
          pieces.add(request(fetched, Math.min(limit, fetched + WINDOW)));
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

    @Override
    public void close() {}
  }
}
