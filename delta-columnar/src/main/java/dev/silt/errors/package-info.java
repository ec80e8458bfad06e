/** The failures that Silt reports. All are unchecked and extend {@code DeltaException}. */
@NullMarked
package dev.silt.errors;

import org.jspecify.annotations.NullMarked;
