package dev.silt.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.table.ColumnMapping;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.table.TypeChanges;
import dev.silt.internal.types.Types;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;

/** Combines and compares schemas. */
public final class SchemaMerge {
  private SchemaMerge() {}

  /** What becomes of a field when two types that are not both nested meet at a place inside it. */
  private interface Meeting {
    DataType resolve(
        DataType ours, DataType theirs, List<String> inside, AtomicReference<Field> field);
  }

  /**
   * Adds the data's new columns and struct fields to a table's schema. A type changes only from
   * VOID, or where it widens and the table allows that.
   */
  public static StructType evolve(Layout table, StructType data) {
    boolean widening = table.uses(TableFeature.TYPE_WIDENING, TableProperty.TYPE_WIDENING);
    return merge(
        table.schema(),
        (StructType) Types.plain(data),
        (ours, theirs, inside, field) -> {
          // As in Spark, a whole number becomes a decimal or a double only by ALTER.
          boolean widens =
              widening && Types.widens(ours, theirs) && ours.isIntegral() == theirs.isIntegral();
          if (widens) {
            field.updateAndGet(current -> TypeChanges.record(current, inside, ours, theirs));
          }
          return widens || ours == Primitive.VOID ? theirs : ours;
        });
  }

  /** A schema in which files of either schema can be read. */
  public static StructType union(StructType first, StructType second, String secondFile) {
    return first.equals(second)
        ? first
        : merge(
            first,
            second,
            (ours, theirs, inside, field) -> {
              if (ours == Primitive.VOID || Types.widens(ours, theirs)) {
                return theirs;
              }
              if (theirs != Primitive.VOID && !ours.equals(theirs) && !Types.widens(theirs, ours)) {
                throw new SchemaMismatchException(
                    "Column `%s` is %s in %s, but %s in the files before it. Load them separately."
                        .formatted(requireNonNull(field.get()).name(), theirs, secondFile, ours));
              }
              return ours;
            });
  }

  /**
   * Whether files written under an older layout of a table have their meaning under a newer one.
   */
  public static boolean readable(Layout older, Layout newer) {
    AtomicBoolean compatible = new AtomicBoolean(partitioning(older).equals(partitioning(newer)));
    StructType merged =
        merge(
            newer.physicalSchema(),
            older.physicalSchema(),
            (now, before, inside, field) -> {
              compatible.compareAndSet(
                  true,
                  now.equals(before) || before == Primitive.VOID || Types.widens(before, now));
              return now;
            });
    boolean droppedSome =
        newer.mapping() != ColumnMapping.NONE
            && merged.size() < newer.schema().size() + older.schema().size();
    return compatible.get() && (merged.size() == newer.schema().size() || droppedSome);
  }

  /** Whether the columns that a file and a schema share have the same types. */
  public static boolean sameTypes(StructType file, StructType schema) {
    return merge(
            schema, file, (ours, theirs, inside, field) -> theirs == Primitive.VOID ? ours : theirs)
        .equals(schema);
  }

  /** Whether a file has a column, or a field inside one, that a schema lacks. */
  public static boolean hasMore(StructType file, StructType schema) {
    return !merge(schema, file, (ours, theirs, inside, field) -> ours).equals(schema);
  }

  private static List<String> partitioning(Layout layout) {
    return layout.physicalSchema().select(layout.partitionColumns()).names();
  }

  private static StructType merge(StructType ours, StructType theirs, Meeting meeting) {
    List<Field> fields = new ArrayList<>(ours.fields());
    for (Field incoming : theirs.fields()) {
      int index = ours.indexOf(incoming.name());
      if (index < 0) {
        fields.add(incoming);
      } else {
        AtomicReference<Field> field = new AtomicReference<>(fields.get(index));
        DataType type = merge(fields.get(index).type(), incoming.type(), List.of(), field, meeting);
        fields.set(index, requireNonNull(field.get()).withType(type));
      }
    }
    return new StructType(fields);
  }

  private static DataType merge(
      DataType ours,
      DataType theirs,
      List<String> inside,
      AtomicReference<Field> field,
      Meeting meeting) {
    Function<String, List<String>> deeper =
        step -> Stream.concat(inside.stream(), Stream.of(step)).toList();
    if (ours instanceof StructType a && theirs instanceof StructType b) {
      return merge(a, b, meeting);
    }
    if (ours instanceof ArrayType a && theirs instanceof ArrayType b) {
      return new ArrayType(
          merge(a.element(), b.element(), deeper.apply("element"), field, meeting),
          a.containsNull());
    }
    if (ours instanceof MapType a && theirs instanceof MapType b) {
      return new MapType(
          merge(a.key(), b.key(), deeper.apply("key"), field, meeting),
          merge(a.value(), b.value(), deeper.apply("value"), field, meeting),
          a.valueContainsNull());
    }
    return meeting.resolve(ours, theirs, inside, field);
  }
}
