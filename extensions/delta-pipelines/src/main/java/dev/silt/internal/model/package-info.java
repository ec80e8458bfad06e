/** What a pipeline declares, whether in SQL or in Java. */
@NullMarked
package dev.silt.internal.model;

import org.jspecify.annotations.NullMarked;
