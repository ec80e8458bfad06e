/** Runs typed expressions and queries on DuckDB, with Spark's results. */
@NullMarked
package dev.silt.internal.duck;

import org.jspecify.annotations.NullMarked;
