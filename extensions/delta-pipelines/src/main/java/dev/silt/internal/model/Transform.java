package dev.silt.internal.model;

import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.io.Serializable;
import java.util.function.UnaryOperator;

/** A Java function that makes batches of a schema from those of a query. */
public record Transform(StructType schema, UnaryOperator<Batch> function) implements Serializable {}
