/** Where tables live: one narrow interface, and its implementation for local disks. */
@NullMarked
package dev.silt.storage;

import org.jspecify.annotations.NullMarked;
