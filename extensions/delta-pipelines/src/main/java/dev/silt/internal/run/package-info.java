/** Updates a pipeline's tables in their order, and commits each with its progress. */
@NullMarked
package dev.silt.internal.run;

import org.jspecify.annotations.NullMarked;
