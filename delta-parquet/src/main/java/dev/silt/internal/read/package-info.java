/** The one read path: from files and other sources to batches, in parallel. Not public API. */
@NullMarked
package dev.silt.internal.read;

import org.jspecify.annotations.NullMarked;
