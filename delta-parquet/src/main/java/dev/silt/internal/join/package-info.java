/** The one join: partitioned, parallel and spilling. Not public API. */
@NullMarked
package dev.silt.internal.join;

import org.jspecify.annotations.NullMarked;
