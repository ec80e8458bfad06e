package dev.silt.internal.write;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Source;
import java.util.function.BiConsumer;

/** Counts an operation's work for its listener, which hears from one thread at a time. */
public final class Progress {
  private final BiConsumer<Long, Long> listener;
  private long done;
  private long total;

  public Progress(BiConsumer<Long, Long> listener) {
    this.listener = listener;
  }

  /** For work that nobody watches. */
  public static Progress unheard() {
    return new Progress((done, total) -> {});
  }

  public synchronized void expect(long work) {
    total += work;
  }

  public synchronized void advance(long work) {
    done += work;
    listener.accept(done, total);
  }

  /** Counts each split's bytes once it has been read. */
  public Source track(Source source) {
    expect(source.bytes());
    return new Source(
        source.schema(),
        source.splits().stream()
            .map(
                split ->
                    split.map(
                        cursor ->
                            Cursor.of(
                                () -> {
                                  Columns rows = cursor.next();
                                  if (rows == null) {
                                    advance(split.bytes());
                                  }
                                  return rows;
                                },
                                cursor::close)))
            .toList());
  }
}
