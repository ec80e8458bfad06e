package dev.silt.internal.edit;

import static java.util.Objects.requireNonNullElse;

import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Names;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A MERGE as the caller gave it.
 *
 * @param uniqueKeys whether two source rows with one key are an error even if they match nothing
 */
public record MergeSpec(
    SqlText condition,
    String targetAlias,
    String sourceAlias,
    List<MergeClause> clauses,
    boolean evolve,
    boolean uniqueKeys) {
  List<MergeClause> clauses(MergeClause.When when) {
    return clauses.stream().filter(clause -> clause.when() == when).toList();
  }

  void validate() {
    if (clauses.isEmpty()) {
      throw new InvalidOperationException(
          "The MERGE has no WHEN clause. Add one, such as whenMatched().updateAll().");
    }
    if (targetAlias.equalsIgnoreCase(sourceAlias)) {
      throw new InvalidOperationException(
          "The target and the source are both called "
              + targetAlias
              + ". Give them different aliases.");
    }
    for (MergeClause.When when : MergeClause.When.values()) {
      List<MergeClause> own = clauses(when);
      if (own.stream()
          .limit(Math.max(0, own.size() - 1))
          .anyMatch(clause -> clause.condition() == null)) {
        throw new InvalidOperationException(
            "A WHEN %s clause without a condition hides those after it. Put it last."
                .formatted(when.name().replace('_', ' ')));
      }
    }
  }

  /** The source's columns that the clauses write, which schema evolution may add to the table. */
  StructType written(StructType source) {
    Set<String> assigned =
        clauses.stream()
            .flatMap(
                clause ->
                    requireNonNullElse(clause.assignments(), List.<SetClauses.Assignment>of())
                        .stream())
            .map(assignment -> Syntax.path(source, assignment.column()))
            .map(
                path ->
                    Names.lower(
                        path.get(
                            path.size() > 1 && path.get(0).equalsIgnoreCase(targetAlias) ? 1 : 0)))
            .collect(Collectors.toSet());
    return clauses.stream().anyMatch(MergeClause::takesAll)
        ? source
        : new StructType(
            source.fields().stream()
                .filter(field -> assigned.contains(Names.lower(field.name())))
                .toList());
  }

  Map<String, String> parameters() {
    Function<MergeClause.When, String> json =
        when -> Json.write(clauses(when).stream().map(MergeClause::toJson).toList());
    return Map.of(
        "predicate",
        Json.write(List.of(condition.toString())),
        "matchedPredicates",
        json.apply(MergeClause.When.MATCHED),
        "notMatchedPredicates",
        json.apply(MergeClause.When.NOT_MATCHED),
        "notMatchedBySourcePredicates",
        json.apply(MergeClause.When.NOT_MATCHED_BY_SOURCE));
  }
}
