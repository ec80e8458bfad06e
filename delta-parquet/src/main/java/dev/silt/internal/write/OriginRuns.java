package dev.silt.internal.write;

import dev.silt.action.AddFile;
import dev.silt.internal.read.Source;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@link RowOrigins} of a data file's rows, which a tag keeps as {@code origin:rows,...}. */
final class OriginRuns {
  private static final String TAG = "silt.origins";
  private static final int RADIX = 36;
  private static final Pattern RUN = Pattern.compile("\\G([0-9a-z]{1,12}):(\\d{1,12}),?");

  /** A file with more runs gets no tag, which keeps the log small. */
  private static final int MAX_RUNS = 10_000;

  private long[] origins = new long[1];
  private long[] ends = new long[1];
  private int size;

  interface Action {
    void run(long origin, long fromRow, long toRow);
  }

  static boolean areIn(AddFile file) {
    return file.tags().get(TAG) != null;
  }

  static OriginRuns of(AddFile file) {
    OriginRuns runs = new OriginRuns();
    String text = file.tags().get(TAG);
    for (Matcher run = RUN.matcher(text == null ? "" : text); run.find(); ) {
      runs.add(Long.parseLong(run.group(1), RADIX), Long.parseLong(run.group(2)));
    }
    return runs;
  }

  void add(long origin, long rows) {
    if (size > 0 && origins[size - 1] == origin) {
      ends[size - 1] += rows;
    } else if (size <= MAX_RUNS) {
      if (size == ends.length) {
        origins = Arrays.copyOf(origins, 2 * size);
        ends = Arrays.copyOf(ends, 2 * size);
      }
      origins[size] = origin;
      ends[size] = start(size) + rows;
      size++;
    }
  }

  private long start(int run) {
    return run == 0 ? 0 : ends[run - 1];
  }

  long at(long position) {
    int found = Arrays.binarySearch(ends, 0, size, position);
    int run = found < 0 ? -found - 1 : found + 1;
    return run < size ? origins[run] : Source.Split.NO_ORIGIN;
  }

  boolean hasAny(Set<Long> some) {
    return Arrays.stream(origins, 0, size).anyMatch(some::contains);
  }

  void forEach(Action action) {
    for (int run = 0; run < size; run++) {
      action.run(origins[run], start(run), ends[run]);
    }
  }

  /** The tags of a new file. */
  Map<String, String> tags() {
    if (size == 0 || size > MAX_RUNS) {
      return Map.of();
    }
    StringJoiner text = new StringJoiner(",");
    forEach((origin, from, to) -> text.add(Long.toString(origin, RADIX) + ":" + (to - from)));
    return Map.of(TAG, text.toString());
  }
}
