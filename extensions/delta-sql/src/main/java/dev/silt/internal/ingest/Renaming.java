package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.expr.Assignments;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.read.Source;
import dev.silt.internal.schema.SchemaMerge;
import dev.silt.internal.types.Types;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the columns of Parquet files, and the fields in them, the names that {@link ColumnNames}
 * gives to those of text files. Files that spell one column in two ways fill the same column.
 */
final class Renaming {
  private Renaming() {}

  private record Change(DataType type, UnaryOperator<Vector> apply) {}

  /** A field under its new name, and the stored fields that it is made from, by position. */
  private record Member(Field field, Map<Integer, Change> spellings) {
    Vector of(IntFunction<Vector> stored) {
      List<Vector> all = new ArrayList<>();
      spellings.forEach((index, change) -> all.add(change.apply.apply(stored.apply(index))));
      if (all.size() == 1) {
        return all.get(0);
      }
      // The rows are from one file, so the other spellings are NULL throughout.
      List<Vector> filled =
          all.stream()
              .filter(values -> !IntStream.range(0, values.size()).allMatch(values::isNull))
              .toList();
      if (filled.size() > 1) {
        throw new InvalidValueException(
            "A Parquet file has two columns that both stand for `%s`. Keep one."
                .formatted(field.name()));
      }
      Vector values = (filled.isEmpty() ? all : filled).get(0);
      return Assignments.exact(
              Expr.Column.of(StructType.of(field.withType(values.type())), 0),
              field.type(),
              field.name())
          .evaluate(new Columns(values.size(), column -> values));
    }
  }

  /**
   * For a load, a new column that the files give no type is text, as one of CSV is.
   *
   * @param ofFiles each file's own columns, which are needed only if names collide
   */
  static Source of(
      Source stored, StructType known, Supplier<Stream<DataType>> ofFiles, boolean loads) {
    Source rows = of(stored, known, ofFiles);
    StructType typed =
        new StructType(
            rows.schema().fields().stream()
                .map(
                    field ->
                        known.indexOf(field.name()) >= 0
                            ? field
                            : field.withType(
                                Types.rewrite(
                                    field.type(),
                                    type -> type == Primitive.VOID ? Primitive.STRING : type)))
                .toList());
    return !loads || typed.equals(rows.schema()) ? rows : Stores.byName(rows, typed);
  }

  private static Source of(Source stored, StructType known, Supplier<Stream<DataType>> ofFiles) {
    List<Member> members = members(stored.schema(), known, ofFiles);
    return struct(members).equals(stored.schema())
        ? stored
        : stored.map(
            struct(members),
            rows -> new Columns(rows.size(), column -> members.get(column).of(rows::get)));
  }

  private static List<Member> members(
      StructType stored, StructType known, Supplier<Stream<DataType>> ofFiles) {
    List<Member> members = new ArrayList<>();
    Map<String, Integer> places = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    boolean collide =
        stored.names().stream().map(ColumnNames::bare).distinct().count() < stored.size();
    for (int i = 0; i < stored.size(); i++) {
      Field own = stored.field(i);
      Supplier<Stream<StructType>> owners =
          () ->
              ofFiles
                  .get()
                  .flatMap(
                      type ->
                          type instanceof StructType file && file.indexOf(own.name()) >= 0
                              ? Stream.of(file)
                              : Stream.empty());
      String name =
          collide && !ColumnNames.beside(own.name(), stored.names(), known).equals(own.name())
              ? ColumnNames.beside(
                  own.name(), owners.get().flatMap(file -> file.names().stream()).toList(), known)
              : own.name();
      int position = ColumnNames.position(known, name);
      Field match = position < 0 ? null : known.field(position);
      Change change =
          change(
              own.type(),
              match == null ? null : match.type(),
              () -> owners.get().map(file -> file.field(own.name()).type()));
      Field field =
          own.withName(match == null ? ColumnNames.legal(name) : match.name())
              .withType(change.type);
      Integer place = places.putIfAbsent(field.name(), members.size());
      if (place == null) {
        members.add(new Member(field, new LinkedHashMap<>(Map.of(i, change))));
      } else {
        Member first = members.get(place);
        first.spellings.put(i, change);
        StructType both =
            SchemaMerge.union(
                StructType.of(first.field),
                StructType.of(field),
                "The file with the column `%s`".formatted(own.name()));
        members.set(place, new Member(both.field(0), first.spellings));
      }
    }
    return members;
  }

  private static StructType struct(List<Member> members) {
    return new StructType(members.stream().map(Member::field).toList());
  }

  private static Change change(
      DataType stored, @Nullable DataType known, Supplier<Stream<DataType>> ofFiles) {
    if (stored instanceof StructType struct) {
      List<Member> members =
          members(struct, known instanceof StructType fields ? fields : StructType.of(), ofFiles);
      StructType type = struct(members);
      return new Change(
          type,
          values ->
              new StructVector(
                  type,
                  values.size(),
                  members.stream()
                      .map(member -> member.of(((StructVector) values)::field))
                      .toList(),
                  values.nulls()));
    }
    if (!(stored instanceof ArrayType || stored instanceof MapType)) {
      return new Change(stored, UnaryOperator.identity());
    }
    Change element =
        change(
            Types.element(stored),
            known != null && known.getClass() == stored.getClass() ? Types.element(known) : null,
            () -> ofFiles.get().filter(stored.getClass()::isInstance).map(Types::element));
    DataType type =
        stored instanceof MapType map && element.type instanceof StructType entry
            ? new MapType(entry.field(0).type(), entry.field(1).type(), map.valueContainsNull())
            : new ArrayType(element.type, ((ArrayType) stored).containsNull());
    return new Change(
        type,
        values ->
            new ListVector(
                type,
                values.size(),
                ((ListVector) values).offsets(),
                element.apply.apply(((ListVector) values).elements()),
                values.nulls()));
  }
}
