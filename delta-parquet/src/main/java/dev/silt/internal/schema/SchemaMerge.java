package dev.silt.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.silt.action.Metadata;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Coercion;
import dev.silt.internal.expr.Lengths;
import dev.silt.internal.sql.Ddl;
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
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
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
    AtomicBoolean fractions = new AtomicBoolean();
    StructType merged =
        merge(
            table.schema(),
            Lengths.plain(data),
            (ours, theirs, inside, field) -> {
              Map<String, Object> options = requireNonNull(field.get()).metadata();
              boolean widens =
                  widening && Types.widens(ours, theirs) && !options.containsKey(Ddl.IDENTITY_STEP);
              if (widens) {
                fractions.compareAndSet(false, gainsFraction(ours, theirs));
                field.updateAndGet(current -> TypeChanges.record(current, inside, ours, theirs));
              }
              return widens || ours == Primitive.VOID ? theirs : ours;
            });
    if (fractions.get()) {
      // A rule gives other results once 1 has become 1.0.
      checkRules(table.metadata(), merged, SchemaMerge::gainsFraction);
    }
    return Lengths.follow(table.schema(), merged);
  }

  private static boolean gainsFraction(DataType from, DataType to) {
    return from.isIntegral() && !to.isIntegral();
  }

  /**
   * As in Spark, SQL's MERGE with evolution may neither widen what a rule uses, nor cast data of
   * another kind, whose column has more likely changed its meaning.
   */
  public static void checkMerged(Metadata before, StructType evolved, StructType data) {
    checkRules(before, evolved, (old, now) -> old != Primitive.VOID && !old.equals(now));
    merge(
        evolved,
        data,
        (ours, theirs, inside, field) -> {
          boolean fits =
              theirs == Primitive.VOID
                  || ours.equals(theirs)
                  || (ours == Primitive.STRING && !theirs.isNested())
                  || (theirs == Primitive.STRING && !ours.isNested() && ours != Primitive.BOOLEAN)
                  || (ours.isNumeric() && theirs.isNumeric())
                  || (ours.isTemporal() && theirs.isTemporal());
          if (!fits) {
            throw new SchemaMismatchException(
                "Column `%s` is %s, and schema evolution cannot merge the source's %s into it. Cast it in the source."
                    .formatted(requireNonNull(field.get()).name(), ours, theirs));
          }
          return ours;
        });
  }

  private static void checkRules(
      Metadata table, StructType evolved, BiPredicate<DataType, DataType> harmful) {
    for (RuleUses.Use use : RuleUses.of(table)) {
      merge(
          requireNonNull(Types.at(table.schema(), use.path())),
          requireNonNull(Types.at(evolved, use.path())),
          List.of(),
          new AtomicReference<>(),
          (old, now, inside, field) -> {
            if (harmful.test(old, now)) {
              throw use.refusal(use.path(), "widened");
            }
            return old;
          });
    }
  }

  /**
   * A schema for the rows of either. Two number types meet in one that may not hold every value, so
   * convert to it exactly.
   */
  public static StructType union(StructType first, StructType second, String secondFile) {
    return first.equals(second)
        ? first
        : merge(
            first,
            second,
            (ours, theirs, inside, field) -> {
              if (ours.isNumeric()
                  && theirs.isNumeric()
                  && !Types.widens(ours, theirs)
                  && !Types.widens(theirs, ours)) {
                return requireNonNull(Coercion.wider(ours, theirs));
              }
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
