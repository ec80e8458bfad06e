/** Reads Spark SQL text into typed expressions and schemas. Not public API. */
@NullMarked
package dev.silt.internal.sql;

import org.jspecify.annotations.NullMarked;
