/** Runs Silt beside other Delta engines. */
@NullMarked
package dev.silt.peers;

import org.jspecify.annotations.NullMarked;
