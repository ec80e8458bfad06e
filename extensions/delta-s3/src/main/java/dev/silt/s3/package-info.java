/** Tables on S3 and on stores with its API. */
@NullMarked
package dev.silt.s3;

import org.jspecify.annotations.NullMarked;
