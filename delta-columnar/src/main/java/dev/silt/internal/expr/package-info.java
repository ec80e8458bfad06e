/**
 * Typed SQL expressions with Spark's ANSI semantics, evaluated a column at a time. Not public API.
 */
@NullMarked
package dev.silt.internal.expr;

import org.jspecify.annotations.NullMarked;
