/** What a table remembers between updates: how far it has read, and the state of its queries. */
@NullMarked
package dev.silt.internal.state;

import org.jspecify.annotations.NullMarked;
