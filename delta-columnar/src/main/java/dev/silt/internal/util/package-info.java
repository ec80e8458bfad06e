/**
 * Small helpers that every layer shares: names, JSON, bytes and the worker pool. Not public API.
 */
@NullMarked
package dev.silt.internal.util;

import org.jspecify.annotations.NullMarked;
