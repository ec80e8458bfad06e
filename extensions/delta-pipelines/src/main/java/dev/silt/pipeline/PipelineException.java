package dev.silt.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.silt.errors.DeltaException;
import java.util.stream.Stream;

/** Some of a pipeline's tables have failed. The cause is the first one's error. */
public final class PipelineException extends DeltaException {
  private static final long serialVersionUID = 1L;

  private final transient PipelineResult result;

  PipelineException(PipelineResult result) {
    super(
        failed(result)
            .map(table -> table.name() + " failed. " + requireNonNull(table.error()).getMessage())
            .collect(joining("\n")),
        failed(result).findFirst().orElseThrow().error());
    this.result = result;
  }

  private static Stream<TableResult> failed(PipelineResult result) {
    return result.tables().stream().filter(table -> table.error() != null);
  }

  /** What the run did to each table. */
  public PipelineResult result() {
    return result;
  }
}
