package dev.silt.action;

import org.jspecify.annotations.Nullable;

/** How far an application has written: the protocol's {@code txn} action. */
public record AppVersion(String appId, long version, @Nullable Long lastUpdated)
    implements Action {}
