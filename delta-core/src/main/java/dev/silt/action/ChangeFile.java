package dev.silt.action;

import java.util.Map;

/** A file of the change data feed: the protocol's {@code cdc} action. */
public record ChangeFile(String path, Map<String, String> partitionValues, long size)
    implements Action {}
