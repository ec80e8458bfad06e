package dev.silt.peers;

import static java.util.stream.Collectors.joining;

import dev.silt.internal.types.Types;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A statement that stores values of one nested type in a column of a slightly different one, with
 * NULLs at any depth. {@code @} stands for the table.
 */
record RandomStatement(List<String> setup, String sql) {
  private static final String MERGE = " INTO @ t USING (%s) u ON t.id = u.id WHEN MATCHED THEN ";
  private static final String STARS = "UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
  private static final String LISTS =
      "UPDATE SET s = u.s WHEN NOT MATCHED THEN INSERT (id, s) VALUES (u.id, u.s)";
  private static final List<String> FORMS =
      List.of(
          "INSERT INTO @ %s",
          "INSERT INTO @ SELECT id + 0, s FROM (%s) u",
          "INSERT INTO @ (s, id) SELECT s, id FROM (%s) u",
          "INSERT OVERWRITE @ BY NAME SELECT s, id FROM (%s) u",
          "INSERT INTO @ REPLACE WHERE id > 1 %s",
          "UPDATE @ SET s = %2$s WHERE id > 1",
          "MERGE" + MERGE + STARS,
          "MERGE" + MERGE + LISTS,
          "MERGE WITH SCHEMA EVOLUTION" + MERGE + STARS,
          "MERGE WITH SCHEMA EVOLUTION" + MERGE + STARS,
          "MERGE WITH SCHEMA EVOLUTION" + MERGE + STARS,
          "MERGE WITH SCHEMA EVOLUTION" + MERGE + LISTS);

  /** Takes the forms in turn. */
  static RandomStatement of(int turn, SplittableRandom random) {
    String form = FORMS.get(turn % FORMS.size());
    DataType column = nested(3, random);
    // Where INSERT BY NAME must cast, Spark goes by position and Silt does not.
    int change = random.nextInt(form.contains("EVOLUTION") ? 6 : 9);
    DataType given = changed(column, change, random);
    if (!form.contains("BY NAME") && random.nextBoolean()) {
      given = changed(given, random.nextInt(3), random);
    }
    return new RandomStatement(
        List.of(
            "CREATE TABLE @ (id INT, s %s) TBLPROPERTIES ('delta.enableTypeWidening' = '%s', 'delta.enableDeletionVectors' = '%s')"
                .formatted(column, random.nextBoolean(), random.nextBoolean()),
            "INSERT INTO @ " + rows(1, column, random)),
        form.formatted(rows(2, given, random), value(given, random)));
  }

  /** No array holds an array or a map directly, since Spark then ignores the names of fields. */
  private static DataType nested(int depth, SplittableRandom random) {
    StructType struct =
        new StructType(
            IntStream.range(0, random.nextInt(2, 4))
                .mapToObj(
                    i ->
                        new Field(
                            "f" + i,
                            depth > 1 && random.nextInt(3) == 0
                                ? nested(depth - 1, random)
                                : random.nextBoolean() ? Primitive.INTEGER : Primitive.LONG))
                .toList());
    return switch (random.nextInt(4)) {
      case 0 -> new ArrayType(struct);
      case 1 -> new MapType(Primitive.STRING, struct);
      default -> struct;
    };
  }

  /** Makes one kind of change to some of the structs in a type. */
  private static DataType changed(DataType type, int change, SplittableRandom random) {
    return Types.rewrite(
        type,
        inner -> {
          if (!(inner instanceof StructType struct) || random.nextInt(4) == 0) {
            return inner;
          }
          List<Field> fields = new ArrayList<>(struct.fields());
          int at = random.nextInt(fields.size());
          Field field = fields.get(at);
          switch (change) {
            case 1, 6 -> fields.set(at, field.withName(field.name().replace('f', 'F')));
            case 2, 7 -> {
              List<DataType> others = List.of(Primitive.STRING, Primitive.LONG, Primitive.DOUBLE);
              fields.set(
                  at,
                  field.type().isNested() ? field : field.withType(others.get(random.nextInt(3))));
            }
            case 3 -> fields.remove(at);
            case 4 -> fields.set(at, field.withName("other"));
            case 5 -> fields.add(at, new Field("added", Primitive.INTEGER));
            default -> Collections.rotate(fields, 1);
          }
          return new StructType(fields);
        });
  }

  private static String rows(int firstId, DataType type, SplittableRandom random) {
    return IntStream.range(firstId, firstId + 5)
        .mapToObj(id -> "(" + id + ", " + value(type, random) + ")")
        .collect(joining(", ", "SELECT * FROM VALUES ", " AS v(id, s)"));
  }

  private static String value(DataType type, SplittableRandom random) {
    if (random.nextInt(4) == 0) {
      return "CAST(NULL AS " + type + ")";
    }
    if (type instanceof StructType struct) {
      return struct.fields().stream()
          .map(field -> "'" + field.name() + "', " + value(field.type(), random))
          .collect(joining(", ", "named_struct(", ")"));
    }
    if (type instanceof ArrayType array) {
      return "array(%s, %s)"
          .formatted(value(array.element(), random), value(array.element(), random));
    }
    return type instanceof MapType map
        ? "map('k', " + value(map.value(), random) + ")"
        : "CAST(" + random.nextInt(100) + " AS " + type + ")";
  }
}
