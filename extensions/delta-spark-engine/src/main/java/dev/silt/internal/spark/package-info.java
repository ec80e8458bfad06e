/**
 * The pipeline engine {@code spark}. Executors read with Silt's readers, query with Spark, and
 * write with Silt's writers.
 */
@NullMarked
package dev.silt.internal.spark;

import org.jspecify.annotations.NullMarked;
