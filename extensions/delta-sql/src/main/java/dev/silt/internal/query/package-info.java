/** Resolves and types a query, and decides what Silt computes itself and what DuckDB does. */
@NullMarked
package dev.silt.internal.query;

import org.jspecify.annotations.NullMarked;
