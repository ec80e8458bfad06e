/** The entries of the Delta log, as the protocol defines them. */
@NullMarked
package dev.silt.action;

import org.jspecify.annotations.NullMarked;
