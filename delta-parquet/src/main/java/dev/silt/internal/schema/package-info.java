/** How schemas grow and change. Not public API. */
@NullMarked
package dev.silt.internal.schema;

import org.jspecify.annotations.NullMarked;
