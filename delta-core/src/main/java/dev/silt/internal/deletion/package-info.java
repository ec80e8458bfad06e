/** Deletion vectors in storage. Not public API. */
@NullMarked
package dev.silt.internal.deletion;

import org.jspecify.annotations.NullMarked;
