package dev.silt.internal.ingest;

import dev.silt.types.DataType;

/**
 * What a statement will make of a file's column.
 *
 * @param type the column's own, but with the types that its strings will be cast to
 * @param certain whether every value will be cast, so that one which cannot be is a bad value
 */
record Meant(DataType type, boolean certain) {}
