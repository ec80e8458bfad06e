/** The event log and the HTML report. */
@NullMarked
package dev.silt.internal.report;

import org.jspecify.annotations.NullMarked;
