/** Other Delta engines, each answering requests over its standard streams. */
@NullMarked
package dev.silt.engines;

import org.jspecify.annotations.NullMarked;
