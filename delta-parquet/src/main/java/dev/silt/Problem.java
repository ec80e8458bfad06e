package dev.silt;

/**
 * Something wrong with a table's files.
 *
 * @param file its path in the log, or {@code _delta_log}
 * @param missing true if the file is gone, false if it is damaged
 */
public record Problem(String file, boolean missing, String cause) {}
