package dev.silt.internal.ingest;

import dev.silt.internal.util.Lazy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Hears the records of a piece, and finds their columns and types. */
final class Survey {
  private final Records records;
  private final Members columns;
  private final Consumer<String> checkAllowed;

  /** The header's unnamed columns that have had no value. */
  private final Set<String> unused;

  /**
   * @param optional the header's columns that count only once they have a value
   * @param checkAllowed hears each of the header's columns once it counts
   */
  Survey(Records records, Members columns, List<String> optional, Consumer<String> checkAllowed) {
    this.records = records;
    this.columns = columns;
    this.checkAllowed = checkAllowed;
    unused = new HashSet<>(optional);
    for (String name : records.header()) {
      if (!unused.contains(name)) {
        checkAllowed.accept(name);
      }
      columns.member(name).take(null);
    }
    endRecord();
  }

  boolean awaitsValues() {
    return !unused.isEmpty();
  }

  Records.Taker column(String name) {
    Records.Taker column = columns.member(name);
    return !unused.contains(name)
        ? column
        : value -> {
          if (value != null && unused.remove(name)) {
            checkAllowed.accept(name);
          }
          column.take(value);
        };
  }

  void endRecord() {
    columns.endRecord();
  }

  /** Call it once, after the last record. */
  Members end() {
    unused.forEach(columns::remove);
    columns.endPiece(new Lazy<>(records::points));
    return columns;
  }
}
