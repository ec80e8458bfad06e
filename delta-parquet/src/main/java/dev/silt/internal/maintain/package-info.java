/** Keeping a table's files in shape: OPTIMIZE, VACUUM and checking. Not public API. */
@NullMarked
package dev.silt.internal.maintain;

import org.jspecify.annotations.NullMarked;
