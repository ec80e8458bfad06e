package dev.silt.internal.edit;

import dev.silt.internal.sql.SqlText;
import dev.silt.internal.util.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One WHEN clause of a MERGE, as the caller gave it.
 *
 * @param assignments null for all of the source's columns
 */
public record MergeClause(
    When when,
    @Nullable SqlText condition,
    boolean deletes,
    @Nullable List<SetClauses.Assignment> assignments) {
  /** The rows that a clause is about. */
  public enum When {
    MATCHED,
    NOT_MATCHED,
    NOT_MATCHED_BY_SOURCE
  }

  boolean takesAll() {
    return !deletes && assignments == null;
  }

  /** The clause as Spark's history shows it. */
  Map<String, Object> toJson() {
    String keeps = when == When.NOT_MATCHED ? "insert" : "update";
    return Json.of(
        "predicate",
        condition == null ? null : condition.toString(),
        "actionType",
        deletes ? "delete" : keeps);
  }
}
