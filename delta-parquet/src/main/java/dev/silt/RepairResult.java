package dev.silt;

import java.util.List;

/** The files that a repair took out of the table or, in a dry run, would take out. */
public record RepairResult(long version, List<String> files) {}
