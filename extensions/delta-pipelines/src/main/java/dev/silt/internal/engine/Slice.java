package dev.silt.internal.engine;

import dev.silt.internal.query.Input;
import dev.silt.log.SiltConfig;
import dev.silt.types.StructType;
import java.io.Serializable;
import java.util.List;

/** Rows that a query reads, as any process can find them. */
public sealed interface Slice extends Serializable permits TableSlice, FileSlice {
  StructType schema();

  Input open(SiltConfig config);

  /** The rows in parts for about so many tasks. */
  List<? extends Slice> parts(int tasks);

  long bytes();
}
