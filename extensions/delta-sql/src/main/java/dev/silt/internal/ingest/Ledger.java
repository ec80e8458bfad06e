package dev.silt.internal.ingest;

import dev.silt.internal.read.FileTree;
import dev.silt.log.DeltaLog;
import org.jspecify.annotations.Nullable;

/** A table's record of the files that it has loaded. Lookups come from several threads. */
public interface Ledger {
  /** The name under which a file is recorded by the path that it was found at. */
  String name(FileTree.Leaf file);

  /** The name under which it is recorded by its path without links. */
  String targetName(FileTree.Leaf file);

  /** Sets the record apart from others of the same table. */
  String scope();

  @Nullable Fingerprint find(String name);

  DeltaLog table();
}
