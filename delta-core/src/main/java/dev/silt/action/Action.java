package dev.silt.action;

import java.io.Serializable;

/** One line of a commit. Times are in milliseconds since 1970, and paths are URIs. */
public sealed interface Action extends Serializable
    permits AddFile,
        RemoveFile,
        ChangeFile,
        Metadata,
        Protocol,
        AppVersion,
        DomainMetadata,
        CommitInfo {}
