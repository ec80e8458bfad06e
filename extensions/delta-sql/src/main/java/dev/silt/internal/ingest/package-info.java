/** Reads CSV, JSON and Parquet files as rows, for COPY INTO and read_files. */
@NullMarked
package dev.silt.internal.ingest;

import org.jspecify.annotations.NullMarked;
