/** Turns a table's flows, and its progress so far, into plain queries that any engine can run. */
@NullMarked
package dev.silt.internal.compile;

import org.jspecify.annotations.NullMarked;
