/** The types of Delta columns, and schemas made of them. */
@NullMarked
package dev.silt.types;

import org.jspecify.annotations.NullMarked;
