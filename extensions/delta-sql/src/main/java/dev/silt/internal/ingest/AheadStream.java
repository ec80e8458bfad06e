package dev.silt.internal.ingest;

import dev.silt.internal.util.Ahead;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Memory;
import dev.silt.internal.util.Reservation;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Queue;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Bytes that other threads fetch or inflate ahead of their reader. */
final class AheadStream extends InputStream {
  private static final int REQUESTS = 4;
  private static final int MAX_REQUEST_BYTES = 8 << 20;

  /** The first request is small and goes alone, as a reader may want no more than a header. */
  private static final int HEAD_BYTES = 1 << 20;

  private final Ahead<byte[]> chunks;
  private final Closeable source;
  private final Reservation held;
  private InputStream chunk;

  private AheadStream(byte[] head, Ahead<byte[]> chunks, Closeable source, Reservation held) {
    chunk = new ByteArrayInputStream(head);
    this.chunks = chunks;
    this.source = source;
    this.held = held;
  }

  /** A range of a remote file, in a few large requests at a time. */
  static InputStream of(FileInput file, long from, long to, Workers workers) throws IOException {
    Memory memory = workers.memory();
    long step = Math.max(HEAD_BYTES, Math.min(MAX_REQUEST_BYTES, memory.budget() / 64));
    int head = (int) (to - from <= 2 * HEAD_BYTES ? to - from : HEAD_BYTES);
    Iterator<Long> starts =
        LongStream.iterate(from + head, at -> at < to, at -> at + step).iterator();
    Reservation held = memory.work();
    try {
      held.require(head);
      return new AheadStream(
          file.read(from, head),
          new Ahead<>(
              () -> {
                Long at = starts.hasNext() ? starts.next() : null;
                return at == null ? null : new Request(file, at, (int) Math.min(step, to - at));
              },
              bytes -> 0,
              workers.orRemote(true),
              REQUESTS,
              Ahead.Sequence.IN_ORDER),
          file,
          held);
    } catch (IOException | RuntimeException e) {
      held.close();
      throw e;
    }
  }

  private static final class Request implements Ahead.Lane<byte[]> {
    private final FileInput file;
    private final long position;
    private final int length;
    private boolean sent;

    Request(FileInput file, long position, int length) {
      this.file = file;
      this.position = position;
      this.length = length;
    }

    @Override
    public byte @Nullable [] next() {
      boolean first = !sent;
      sent = true;
      return first ? unchecked(() -> file.read(position, length)) : null;
    }

    @Override
    public long bytes() {
      return length;
    }
  }

  /** A stream that takes work to read. */
  static InputStream of(InputStream source, Workers workers) {
    Queue<Ahead.Lane<byte[]>> only = new ArrayDeque<>();
    only.add(
        () -> {
          byte[] chunk = new byte[TextWindow.BYTES];
          int count = unchecked(() -> source.readNBytes(chunk, 0, chunk.length));
          return count == chunk.length ? chunk : count == 0 ? null : Arrays.copyOf(chunk, count);
        });
    return new AheadStream(
        new byte[0],
        new Ahead<>(only::poll, chunk -> chunk.length, workers, 1, Ahead.Sequence.IN_ORDER),
        source,
        workers.memory().work());
  }

  private static <T> T unchecked(Failures.Io<T> action) {
    try {
      return action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? chunk.read() : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return length == 0 ? 0 : hasMore() ? chunk.read(into, offset, length) : -1;
  }

  private boolean hasMore() throws IOException {
    if (chunk.available() > 0) {
      return true;
    }
    try {
      chunk = nullInputStream();
      held.close();
      byte[] next = chunks.next();
      chunk = next == null ? chunk : new ByteArrayInputStream(next);
      return next != null;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public void close() throws IOException {
    chunks.close();
    held.close();
    source.close();
  }
}
