/** Vectors to and from Arrow's memory layout. */
@NullMarked
package dev.silt.internal.arrow;

import org.jspecify.annotations.NullMarked;
