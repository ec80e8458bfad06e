/** Short programs that show Silt. The snippets in the manual are lines of these. */
@NullMarked
package dev.silt.examples;

import org.jspecify.annotations.NullMarked;
