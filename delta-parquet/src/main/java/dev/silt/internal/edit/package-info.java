/** The one rewrite mechanism under DELETE, UPDATE and MERGE. Not public API. */
@NullMarked
package dev.silt.internal.edit;

import org.jspecify.annotations.NullMarked;
