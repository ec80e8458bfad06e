/** File statistics in the log, and choosing files by them. Not public API. */
@NullMarked
package dev.silt.internal.stats;

import org.jspecify.annotations.NullMarked;
