package dev.silt.action;

/** One line of a commit. Times are in milliseconds since 1970, and paths are URIs. */
public sealed interface Action
    permits AddFile,
        RemoveFile,
        ChangeFile,
        Metadata,
        Protocol,
        AppVersion,
        DomainMetadata,
        CommitInfo {}
