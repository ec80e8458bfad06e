package dev.silt.pipeline;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.util.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run did.
 *
 * @param tables each dataset after those that it reads
 * @param report the location of the HTML report; null after a validation
 */
public record PipelineResult(List<TableResult> tables, @Nullable String report) {
  /**
   * Finds a dataset by its name.
   *
   * @throws InvalidExpressionException if the pipeline has no such dataset
   */
  public TableResult table(String name) {
    return tables.stream()
        .filter(table -> table.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () -> Names.unknown("table", name, tables.stream().map(TableResult::name).toList()));
  }
}
