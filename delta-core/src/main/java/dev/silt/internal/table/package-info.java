/** What a table's protocol and metadata mean: features, properties and columns. Not public API. */
@NullMarked
package dev.silt.internal.table;

import org.jspecify.annotations.NullMarked;
