package dev.silt;

/** What an ALTER did. {@code version} is unchanged if the table already was as asked. */
public record AlterResult(long version) {}
