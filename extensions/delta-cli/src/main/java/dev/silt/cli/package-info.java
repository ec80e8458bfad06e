/** The silt command. */
@NullMarked
package dev.silt.cli;

import org.jspecify.annotations.NullMarked;
