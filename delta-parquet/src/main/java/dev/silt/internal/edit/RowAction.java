package dev.silt.internal.edit;

import dev.silt.internal.write.RowRules;
import org.jspecify.annotations.Nullable;

/**
 * What happens to a row.
 *
 * @param update computes the new row from the old one and its source row; null to delete it
 */
public record RowAction(RowRules.@Nullable Plan update) {
  public static final RowAction DELETE = new RowAction(null);
}
