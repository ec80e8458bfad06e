package dev.silt;

import java.util.List;

/**
 * What a VACUUM deleted or, in a dry run, would delete.
 *
 * @param files their paths inside the table's folder
 * @param otherFiles the files that stay, as the log does not know them and no Delta writer would
 *     have made them
 */
public record VacuumResult(
    long version, long filesDeleted, long bytesFreed, List<String> files, List<String> otherFiles) {
  @Override
  public String toString() {
    return "VacuumResult[version=%s, filesDeleted=%s, bytesFreed=%s, otherFiles=%s]"
        .formatted(version, filesDeleted, bytesFreed, otherFiles.size());
  }
}
