/** SQL statements and queries, COPY INTO, and Arrow streams. */
@NullMarked
package dev.silt.sql;

import org.jspecify.annotations.NullMarked;
