package dev.silt;

/** What a RESTORE did. */
public record RestoreResult(long version, long filesRestored, long filesRemoved) {}
