package dev.silt;

import dev.silt.errors.ConstraintViolationException;
import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Json;
import dev.silt.internal.write.Inserts;
import dev.silt.internal.write.Job;
import dev.silt.log.DeltaLog;
import java.util.Map;

/**
 * Adds rows. Columns match by name. One that the rows lack gets its generated or default value, or
 * NULL; one that the table lacks, or a value that would change to fit, is an error.
 */
public final class Append extends Command<Append> {
  private final Rows rows;
  private boolean mergeSchema;

  Append(DeltaLog log, Rows rows) {
    super(log);
    this.rows = rows;
  }

  /** Adds the columns and struct fields that the table lacks. */
  public Append mergeSchema() {
    mergeSchema = true;
    return this;
  }

  /**
   * Writes the rows and commits them. Other appends never make it fail, unless it fills an identity
   * column or reads its own table.
   *
   * @throws SchemaMismatchException if the rows have an unknown column, or one of another kind
   * @throws InvalidValueException if a value would change to fit its column
   * @throws ConstraintViolationException if a row breaks a rule of the table
   */
  public WriteResult execute() {
    return write(
        rows.isRepeatable(),
        WriteResult::skipped,
        job -> {
          Source data = rows.open(job.layout().schema(), job);
          if (mergeSchema) {
            job.evolve(data.schema());
          }
          return commit(job, Inserts.write(job, data));
        });
  }

  static WriteResult commit(Job job, long rows) {
    long version =
        job.commit(
            "WRITE",
            Map.of(
                "mode",
                "Append",
                "partitionBy",
                Json.write(job.layout().metadata().partitionColumns())),
            Inserts.metrics(job, rows));
    return new WriteResult(version, rows, 0, job.added().size(), 0, false);
  }
}
