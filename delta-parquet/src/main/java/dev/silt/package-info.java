/** Delta tables for a JVM program. Start at {@code DeltaTable}. */
@NullMarked
package dev.silt;

import org.jspecify.annotations.NullMarked;
