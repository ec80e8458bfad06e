/** Files as the Parquet codec and storage back ends exchange them. */
@NullMarked
package dev.silt.io;

import org.jspecify.annotations.NullMarked;
