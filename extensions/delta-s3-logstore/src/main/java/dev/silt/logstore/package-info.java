/** Lets Delta Spark write a table on S3 at the same time as Silt. */
@NullMarked
package dev.silt.logstore;

import org.jspecify.annotations.NullMarked;
