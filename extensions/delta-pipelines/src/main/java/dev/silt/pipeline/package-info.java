/** Declarative pipelines: start at {@link dev.silt.pipeline.Pipeline}. */
@NullMarked
package dev.silt.pipeline;

import org.jspecify.annotations.NullMarked;
