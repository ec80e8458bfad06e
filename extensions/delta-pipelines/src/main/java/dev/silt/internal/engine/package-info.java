/** What runs one query and writes its rows to files. Queries, inputs and rules are serialisable. */
@NullMarked
package dev.silt.internal.engine;

import org.jspecify.annotations.NullMarked;
