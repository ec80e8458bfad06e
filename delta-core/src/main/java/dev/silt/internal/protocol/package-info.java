/** How the Delta protocol spells schemas and paths. */
@NullMarked
package dev.silt.internal.protocol;

import org.jspecify.annotations.NullMarked;
