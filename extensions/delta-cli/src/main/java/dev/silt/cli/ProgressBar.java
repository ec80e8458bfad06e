package dev.silt.cli;

import dev.silt.ProgressListener;
import java.io.PrintWriter;

/** A bar on one line of a terminal, for work that takes longer than a moment. */
final class ProgressBar implements ProgressListener {
  private static final int WIDTH = 30;
  private static final long PAUSE_NANOS = 200_000_000;

  private final PrintWriter terminal;
  private long due;
  private boolean started;
  private boolean drawn;

  ProgressBar(PrintWriter terminal) {
    this.terminal = terminal;
  }

  @Override
  public synchronized void onProgress(long done, long total) {
    long now = System.nanoTime();
    if (started && now - due >= 0 && total > 0) {
      double share = Math.min(1, (double) done / total);
      int full = (int) (WIDTH * share);
      terminal.print(
          "\r[" + "#".repeat(full) + " ".repeat(WIDTH - full) + "] " + (int) (100 * share) + " %");
      terminal.flush();
      drawn = true;
    }
    due = !started || now - due >= 0 ? now + PAUSE_NANOS : due;
    started = true;
  }

  synchronized void clear() {
    if (drawn) {
      terminal.print("\r" + " ".repeat(WIDTH + 8) + "\r");
      terminal.flush();
    }
    started = false;
    drawn = false;
  }
}
