package dev.silt.log;

import dev.silt.action.Action;
import dev.silt.action.AddFile;
import dev.silt.action.DomainMetadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.util.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives the rows of new files their ids, for the row tracking feature. */
final class RowIds {
  private static final String DOMAIN = "delta.rowTracking";
  private static final String HIGH_WATER_MARK = "rowIdHighWaterMark";

  private RowIds() {}

  static List<Action> assign(List<Action> actions, @Nullable Snapshot latest) {
    String configuration = latest == null ? null : latest.domains().get(DOMAIN);
    long before =
        configuration == null
            ? -1
            : Json.required(Json.parse(configuration), HIGH_WATER_MARK, Long.class);
    long highest = before;
    // Files that come with ids, as in a clone, may be above the mark.
    for (Action action : actions) {
      if (action instanceof AddFile file && file.baseRowId() != null) {
        highest = Math.max(highest, file.baseRowId() + file.storedRows().orElse(0) - 1);
      } else if (action instanceof DomainMetadata domain && domain.domain().equals(DOMAIN)) {
        highest =
            Math.max(
                highest,
                Json.required(Json.parse(domain.configuration()), HIGH_WATER_MARK, Long.class));
      }
    }
    List<Action> assigned = new ArrayList<>();
    for (Action action : actions) {
      if (action instanceof AddFile file && file.baseRowId() == null) {
        assigned.add(file.withRowIds(highest + 1, latest == null ? 0 : latest.version() + 1));
        highest +=
            file.storedRows()
                .orElseThrow(
                    () ->
                        new InvalidOperationException(
                            "Row tracking needs numRecords in the statistics of %s. Rewrite the file, or give it statistics."
                                .formatted(file.path())));
      } else if (!(action instanceof DomainMetadata domain && domain.domain().equals(DOMAIN))) {
        assigned.add(action);
      }
    }
    if (highest > before) {
      assigned.add(new DomainMetadata(DOMAIN, Json.write(Map.of(HIGH_WATER_MARK, highest)), false));
    }
    return assigned;
  }
}
