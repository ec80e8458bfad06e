package dev.silt.internal.ingest;

import dev.silt.errors.DeltaException;
import dev.silt.types.StructType;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What becomes of the values and records of one piece that do not fit, by the options. */
final class Misfits implements AutoCloseable {
  private final TextFile file;
  private final int rescueColumn;
  private final boolean allowed;
  private final boolean drops;
  private final @Nullable BadRecords badRecords;
  private final Map<String, @Nullable Object> leftOver = new LinkedHashMap<>();

  /** The values of the record at hand, kept only for {@link #badRecords}. */
  private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

  /** Why the record at hand is malformed, if it is. */
  private @Nullable String fault;

  private long droppedRows;
  private long nulledRows;
  private long rescuedRows;

  Misfits(TextFile file, StructType schema, BitSet wanted) {
    this.file = file;
    String rescue = file.options().text("rescuedDataColumn");
    rescueColumn =
        rescue == null || !wanted.get(schema.indexOf(rescue)) ? -1 : schema.indexOf(rescue);
    drops = file.options().dropsMalformed();
    allowed = rescueColumn >= 0 || file.options().toleratesMalformed();
    badRecords = BadRecords.of(file, schema, file.config());
  }

  /** If not, each is an error, and nobody need tell where a record ends. */
  boolean areAllowed() {
    return allowed;
  }

  /** Or -1, if nobody reads one. */
  int rescueColumn() {
    return rescueColumn;
  }

  /** Makes sure to hear of a column's values, if a report may need them. */
  Records.Taker hearing(String column, Records.Taker taker) {
    return badRecords == null
        ? taker
        : value -> {
          if (value != null) {
            values.put(column, Scalar.lasting(value));
          }
          taker.take(value);
        };
  }

  void addUnknown(String column, Object value) {
    if (rescueColumn >= 0) {
      leftOver.put(column, Scalar.lasting(value));
    }
  }

  /**
   * Takes a value that does not fit its column, or throws.
   *
   * @param ambiguous whether rescuing it would leave NULL where an option gives the right value
   */
  void add(long line, String column, Object value, DeltaException cause, boolean ambiguous) {
    if (!allowed || (ambiguous && !file.options().toleratesMalformed())) {
      throw file.badValue(line, column, cause);
    }
    addUnknown(column, value);
    fault = "column `%s`: %s".formatted(column, cause.getMessage());
  }

  /** Judges a record once it has had all its values. */
  boolean keeps(Records records) {
    String flaw = records.flaw();
    // Rescued data takes a value that does not fit, but cannot mend a record.
    String loss = flaw != null || rescueColumn >= 0 ? flaw : fault;
    if (loss == null) {
      return true;
    }
    droppedRows += drops ? 1 : 0;
    nulledRows += drops ? 0 : 1;
    if (badRecords != null) {
      String text = records.text();
      badRecords.add(records.line(), text != null ? text : JsonText.of(values), loss);
    }
    return !drops;
  }

  /** The rescued data of a record that is kept, if it has any. */
  @Nullable String rescued() {
    if (leftOver.isEmpty()) {
      return null;
    }
    rescuedRows++;
    leftOver.put("_file_path", file.path());
    return JsonText.of(leftOver);
  }

  void endRecord() {
    leftOver.clear();
    values.clear();
    fault = null;
  }

  /** Reports on a piece that was read to its end. */
  void finish() {
    file.options().findings().count(file, droppedRows, nulledRows, rescuedRows);
    if (badRecords != null) {
      badRecords.finish();
    }
  }

  @Override
  public void close() {
    if (badRecords != null) {
      badRecords.close();
    }
  }
}
