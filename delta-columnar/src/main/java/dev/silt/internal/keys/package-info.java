/** Orders, hashes and indexes the rows of vectors, as SQL compares them. Not public API. */
@NullMarked
package dev.silt.internal.keys;

import org.jspecify.annotations.NullMarked;
