package dev.silt.internal.schema;

import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** New columns and fields whose data gives them no type, and which shut other engines out. */
public final class VoidColumns {
  public static final String CAST = "Cast it to the type that it is to have, or leave it out.";

  private VoidColumns() {}

  public static void refuse(StructType before, StructType after, String wayOut) {
    find(before, after)
        .ifPresent(
            cause -> {
              throw new SchemaMismatchException(cause + " " + wayOut);
            });
  }

  /** A table that takes all its columns from its rows may be the copy of one that has a VOID. */
  public static void warn(String table, StructType schema) {
    find(StructType.of(), schema)
        .ifPresent(
            cause ->
                LoggerFactory.getLogger(VoidColumns.class).warn("{}: {} {}", table, cause, CAST));
  }

  private static Optional<String> find(StructType before, StructType after) {
    return paths(after, List.of())
        .filter(path -> Types.at(before, path) != Primitive.VOID)
        .findFirst()
        .map(
            path ->
                "The new column %s has only NULLs and no type. As a VOID it keeps delta-rs and Delta Kernel from opening the table."
                    .formatted(Names.quote(path)));
  }

  private static Stream<List<String>> paths(DataType type, List<String> path) {
    return type == Primitive.VOID
        ? Stream.of(path)
        : Types.parts(type).stream()
            .flatMap(
                part ->
                    paths(
                        part.type(),
                        Stream.concat(path.stream(), Stream.of(part.name())).toList()));
  }
}
