package dev.silt.examples;

import java.time.LocalDate;

/** The row type of the examples. */
public record Trade(String symbol, LocalDate date, long price) {}
