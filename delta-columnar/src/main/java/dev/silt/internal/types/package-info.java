/** Rewrites of types, and conversions of single values to and from them. */
@NullMarked
package dev.silt.internal.types;

import org.jspecify.annotations.NullMarked;
