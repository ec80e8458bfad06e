package dev.silt.internal.table;

import dev.silt.internal.sql.Ddl;

/** The keys of field metadata that features use, beyond those that {@link Ddl} writes. */
public final class ColumnKeys {
  public static final String INVARIANT = "delta.invariants";
  public static final String IDENTITY_HIGH_WATER_MARK = "delta.identity.highWaterMark";
  public static final String TYPE_CHANGES = "delta.typeChanges";
  public static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
  public static final String COLUMN_ID = "delta.columnMapping.id";
  public static final String COLLATIONS = "__COLLATIONS";
  public static final String BLOOM_ENABLED = "delta.bloomFilter.enabled";
  public static final String BLOOM_FPP = "delta.bloomFilter.fpp";
  public static final String BLOOM_ITEMS = "delta.bloomFilter.numItems";
  public static final String BLOOM_MAX_FPP = "delta.bloomFilter.maxExpectedFpp";

  private ColumnKeys() {}
}
