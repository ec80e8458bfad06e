package dev.silt;

import java.util.List;

/**
 * What a VACUUM deleted or, in a dry run, would delete.
 *
 * @param files their paths inside the table's folder
 */
public record VacuumResult(long version, long filesDeleted, long bytesFreed, List<String> files) {
  @Override
  public String toString() {
    return "VacuumResult[version=%s, filesDeleted=%s, bytesFreed=%s]"
        .formatted(version, filesDeleted, bytesFreed);
  }
}
