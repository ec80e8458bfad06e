package dev.silt;

import dev.silt.internal.util.Failures;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import java.util.function.Supplier;

/** Rows that come from a table. */
abstract class TableRows extends Rows {
  final DeltaLog log;

  TableRows(DeltaLog log) {
    this.log = log;
  }

  @Override
  final SiltConfig config() {
    return log.config();
  }

  @Override
  final <T> T named(Supplier<T> action) {
    return Failures.about(log.location(), action);
  }
}
