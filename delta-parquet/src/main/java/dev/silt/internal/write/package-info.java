/** The one write path: conform, check, partition, encode and commit. Not public API. */
@NullMarked
package dev.silt.internal.write;

import org.jspecify.annotations.NullMarked;
