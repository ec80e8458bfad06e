/** Creating and changing a table's definition. Not public API. */
@NullMarked
package dev.silt.internal.alter;

import org.jspecify.annotations.NullMarked;
