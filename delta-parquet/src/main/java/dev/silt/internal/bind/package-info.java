/** Java records and maps to and from vectors. Not public API. */
@NullMarked
package dev.silt.internal.bind;

import org.jspecify.annotations.NullMarked;
