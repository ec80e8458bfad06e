package dev.silt.action;

/** The configuration of a named domain. Names that start with {@code delta.} belong to features. */
public record DomainMetadata(String domain, String configuration, boolean removed)
    implements Action {}
