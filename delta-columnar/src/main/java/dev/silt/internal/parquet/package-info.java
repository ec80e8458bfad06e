/** Parquet files to and from vectors. Not public API. */
@NullMarked
package dev.silt.internal.parquet;

import org.jspecify.annotations.NullMarked;
