package dev.silt.internal.read;

import dev.silt.action.AddFile;
import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.internal.parquet.ReadCounts;
import dev.silt.internal.table.Layout;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import dev.silt.log.Snapshot;
import java.io.Serializable;
import java.util.List;

/**
 * Some files of a table at one version, with all that another process needs to read them without
 * the log.
 */
public record TableFiles(
    String location, long version, Protocol protocol, Metadata metadata, List<AddFile> files)
    implements Serializable {
  public static TableFiles of(Snapshot table, List<AddFile> files) {
    return new TableFiles(
        table.location(), table.version(), table.protocol(), table.metadata(), files);
  }

  public Layout layout() {
    return new Layout(protocol, metadata);
  }

  public TableReader reader(SiltConfig config) {
    return new TableReader(DeltaLog.at(location, config), layout(), version, new ReadCounts());
  }

  /** The files in groups for one task each. */
  public List<TableFiles> parts(int tasks) {
    return Bins.pack(files, AddFile::size, tasks).stream()
        .map(some -> new TableFiles(location, version, protocol, metadata, some))
        .toList();
  }
}
