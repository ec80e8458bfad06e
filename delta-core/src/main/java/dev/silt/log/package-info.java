/**
 * The transaction log: snapshots, history and optimistic transactions. Start at {@code DeltaLog}.
 */
@NullMarked
package dev.silt.log;

import org.jspecify.annotations.NullMarked;
