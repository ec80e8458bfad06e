package dev.silt.internal.bind;

import dev.silt.types.Primitive;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Moves the making of Java objects from a stream's consumer to the threads that decode. Once the
 * consumer has asked for a column in most rows of a batch, later batches come with its values made.
 */
public final class ReadyValues {
  /** Read and written without locks: a late change only costs time. */
  private final boolean[] wanted;

  public ReadyValues(int columns) {
    wanted = new boolean[columns];
  }

  public OfBatch of(Batch batch) {
    return new OfBatch(batch);
  }

  /** The values of one batch. */
  public final class OfBatch {
    private final @Nullable Object[] @Nullable [] made = new Object[wanted.length][];
    private final int[] asked = new int[wanted.length];

    private OfBatch(Batch batch) {
      for (int column = 0; column < wanted.length; column++) {
        Vector vector = batch.column(column);
        // Callers may change an array or a list, so each gets its own.
        if (wanted[column] && !vector.type().isNested() && vector.type() != Primitive.BINARY) {
          @Nullable Object[] values = new Object[batch.size()];
          Arrays.setAll(values, vector::get);
          made[column] = values;
        }
      }
    }

    /** Returns a column's values if they are made, and else takes note that one is wanted. */
    public @Nullable Object @Nullable [] column(int column) {
      if (made[column] == null && ++asked[column] == Batch.ROWS / 2) {
        wanted[column] = true;
      }
      return made[column];
    }
  }
}
