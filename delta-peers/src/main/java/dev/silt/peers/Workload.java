package dev.silt.peers;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * One job for each engine. Each run gets a folder with a fresh copy of the starting table.
 *
 * @param target the ratio to reach
 * @param start the prepared table to start from, or empty for none
 * @param vectors whether deletion vectors are on
 * @param silt returns the answer to a query, or nothing if the answer is the table itself
 * @param spark SQL in which {@code @} is the table
 * @param answer SQL that gives Spark's answer to a query; empty if the answer is the table itself
 */
record Workload(
    String name,
    double target,
    String start,
    boolean vectors,
    Function<Path, List<?>> silt,
    String spark,
    String answer) {}
