/** Sorting more rows than fit in memory. Not public API. */
@NullMarked
package dev.silt.internal.spill;

import org.jspecify.annotations.NullMarked;
