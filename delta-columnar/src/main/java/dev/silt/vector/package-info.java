/** Columns of values in primitive arrays, and batches of such columns. */
@NullMarked
package dev.silt.vector;

import org.jspecify.annotations.NullMarked;
