/**
 * Decides from statistics which files, row groups or pages a filter cannot match. Not public API.
 */
@NullMarked
package dev.silt.internal.skip;

import org.jspecify.annotations.NullMarked;
