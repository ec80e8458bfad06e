package dev.silt.log;

import dev.silt.action.Action;
import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.table.ColumnMapping;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Settings that exclude each other. They are checked at the commit, since one ALTER may change
 * several in any order. A table that already has such a pair stays writable.
 */
final class CommitRules {
  private static final String MANIFESTS = TableProperty.SYMLINK_MANIFESTS.key();

  private record Rule(Predicate<Layout> broken, String message) {}

  private static final List<Rule> RULES =
      List.of(
          new Rule(
              table ->
                  table.get(TableProperty.ROW_TRACKING)
                      && table.get(TableProperty.ROW_TRACKING_SUSPENDED),
              "Row tracking cannot be both enabled and suspended. Set delta.enableRowTracking or delta.rowTrackingSuspended to false."),
          new Rule(
              table -> table.has(TableFeature.CLUSTERING) && table.partitionColumns().length > 0,
              "A table that is or was clustered cannot be partitioned, as it keeps the table feature clustering. Make the partitioned table at a new location."),
          new Rule(
              table ->
                  table.get(TableProperty.SYMLINK_MANIFESTS)
                      && table.get(TableProperty.DELETION_VECTORS),
              "Readers of manifests would see the rows that deletion vectors hide. Set delta.enableDeletionVectors or "
                  + MANIFESTS
                  + " to false."),
          new Rule(
              table ->
                  table.get(TableProperty.SYMLINK_MANIFESTS)
                      && table.mapping() != ColumnMapping.NONE,
              "Readers of manifests cannot follow column mapping. Do without delta.columnMapping.mode, or set "
                  + MANIFESTS
                  + " to false."));

  private CommitRules() {}

  static void check(
      @Nullable Snapshot before, Layout after, List<Action> actions, Operation operation) {
    // As in Spark, any version that exists can be brought back.
    if (List.of("RESTORE", "CLONE").contains(operation.name())
        || actions.stream()
            .noneMatch(action -> action instanceof Metadata || action instanceof Protocol)) {
      return;
    }
    for (Rule rule : RULES) {
      if (rule.broken.test(after) && (before == null || !rule.broken.test(before.layout()))) {
        throw new InvalidOperationException(rule.message);
      }
    }
    if (before != null
        && after.get(TableProperty.SYMLINK_MANIFESTS)
        && !before.layout().get(TableProperty.SYMLINK_MANIFESTS)
        && before.then(before.version() + 1, null, actions).files().stream()
            .anyMatch(file -> file.deletionVector() != null)) {
      throw new InvalidOperationException(
          "Readers of manifests would see the rows that deletion vectors hide. Remove those rows with optimize().purge() or REORG before you set "
              + MANIFESTS
              + ".");
    }
  }
}
