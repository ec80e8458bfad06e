package dev.silt.internal.write;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.table.ColumnKeys;
import dev.silt.internal.util.Json;
import dev.silt.log.Transaction;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Hands out the values of identity columns during one operation. Thread-safe. */
final class Identities {
  /** The last value handed out, by column. */
  private final Map<Integer, Long> marks = new HashMap<>();

  static boolean isIdentity(Field field) {
    return field.metadata().containsKey(Ddl.IDENTITY_START);
  }

  synchronized Vector next(int column, Field field, int count) {
    long step = number(field, Ddl.IDENTITY_STEP);
    Long mark =
        field.metadata().containsKey(ColumnKeys.IDENTITY_HIGH_WATER_MARK)
            ? Long.valueOf(number(field, ColumnKeys.IDENTITY_HIGH_WATER_MARK))
            : null;
    Long last = marks.getOrDefault(column, mark);
    long[] values = new long[count];
    try {
      for (int row = 0; row < count; row++) {
        last = last == null ? number(field, Ddl.IDENTITY_START) : Math.addExact(last, step);
        values[row] = last;
      }
    } catch (ArithmeticException e) {
      throw new InvalidValueException(
          "The identity column `%s` has run out of BIGINT values. Copy the rows into a table with another start or step."
              .formatted(field.name()),
          e);
    }
    if (count > 0) {
      marks.put(column, values[count - 1]);
    }
    return new LongVector(Primitive.LONG, count, values, null);
  }

  /** Puts the new high-water marks into the schema. */
  synchronized void record(Transaction transaction) {
    if (!marks.isEmpty()) {
      List<Field> fields = new ArrayList<>(transaction.layout().schema().fields());
      marks.forEach(
          (column, mark) ->
              fields.set(
                  column,
                  fields.get(column).withMetadata(ColumnKeys.IDENTITY_HIGH_WATER_MARK, mark)));
      transaction.setMetadata(transaction.metadata().withSchema(new StructType(fields)));
    }
  }

  private static long number(Field field, String key) {
    return Json.required(field.metadata(), key, Long.class);
  }
}
