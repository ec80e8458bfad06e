/** Each SQL statement as calls of the Java API. */
@NullMarked
package dev.silt.internal.statement;

import org.jspecify.annotations.NullMarked;
