package dev.silt.internal.query;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.dialect.StatementParser.RelationContext;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.ingest.FileOptions;
import dev.silt.internal.ingest.FileRows;
import dev.silt.internal.ingest.Retyping;
import dev.silt.internal.read.Source;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.tree.ParseTree;

/**
 * Follows the columns of files through a query to its {@link Destination}, so that a second plan
 * can read them as {@link Retyping} says.
 */
final class FileUses {
  /** The functions whose result is one of their arguments, or the same text but for its spaces. */
  private static final Set<String> PASSING =
      Set.of("coalesce", "case", "nullif", "trim", "ltrim", "rtrim");

  private final Map<ParseTree, Retyping> calls = new HashMap<>();
  private final Map<Integer, Origin> origins = new HashMap<>();
  private final Map<Integer, List<Expr>> values = new HashMap<>();
  private final Map<Integer, Expr> lists = new HashMap<>();
  private final boolean exact;
  private boolean storesEachRecord;

  private record Origin(Retyping call, int position) {}

  FileUses(boolean exact) {
    this.exact = exact;
  }

  /** The files are listed and surveyed once for both plans. */
  Relation read(RelationContext tree, Env env) {
    if (!calls.containsKey(tree)) {
      FileCall given = FileCall.of(tree, env.statement);
      FileOptions options = new FileOptions(given.options());
      FileRows.Reading files = FileRows.read(given.path(), options, env.plan.catalog.config());
      calls.put(tree, new Retyping(files, options, exact));
    }
    return feed(tree, env.plan, Input::of);
  }

  /** For the files of a select list that stores a row for each of their records. */
  void add(ParseTree tree, FileRows.Reading files, FileOptions options) {
    storesEachRecord = true;
    calls.put(tree, new Retyping(files, options, exact));
  }

  /** The rows of the files that were added for a tree. */
  Relation feed(ParseTree tree, Plan plan, Function<FileRows.Reading, Input> opener) {
    Retyping call = requireNonNull(calls.get(tree));
    FileRows.Reading files = call.reading();
    Relation rows = plan.feedFiles(opener.apply(files));
    for (int i = 0; files.retyped() != null && i < files.schema().size(); i++) {
      origins.put(index(rows.columns().get(i).value()), new Origin(call, i));
    }
    return rows;
  }

  /** Notes that a column of the plan may have the value of an expression. */
  void takes(Expr column, Expr value) {
    if (!origins.isEmpty()) {
      values.computeIfAbsent(index(column), key -> new ArrayList<>()).add(value);
    }
  }

  void takesElements(Expr column, Expr list) {
    lists.put(index(column), list);
  }

  private static int index(Expr column) {
    return ((Expr.Column) column).index();
  }

  /**
   * Returns whether a column is to be read otherwise in the next plan, whose numbers start anew.
   */
  boolean retype(List<Named> all, Destination destination) {
    List<Named> result = kept(all, destination).stream().map(all::get).toList();
    StructType schema = Plan.schema(result);
    for (Field place : origins.isEmpty() ? List.<Field>of() : destination.places(schema)) {
      Expr value = result.get(schema.require(place.name())).value();
      trace(
          value,
          place.type(),
          PASSING,
          new HashSet<>(),
          (origin, stored) -> origin.call.store(origin.position, stored));
      if (storesEachRecord) {
        trace(
            value,
            place.type(),
            Set.of(),
            new HashSet<>(),
            (origin, stored) -> origin.call.storeAll(origin.position));
      }
    }
    boolean again = calls.values().stream().anyMatch(Retyping::hasPlaces);
    if (again) {
      List.of(origins, values, lists).forEach(Map::clear);
    }
    return again;
  }

  private void trace(
      Expr value,
      DataType stored,
      Set<String> passing,
      Set<List<?>> seen,
      BiConsumer<Origin, DataType> found) {
    BiConsumer<Expr, DataType> back = (earlier, type) -> trace(earlier, type, passing, seen, found);
    if (value instanceof Expr.Column column && seen.add(List.of(column.index(), stored))) {
      if (origins.containsKey(column.index())) {
        found.accept(origins.get(column.index()), stored);
      } else if (lists.containsKey(column.index())) {
        back.accept(lists.get(column.index()), new ArrayType(stored));
      }
      values.getOrDefault(column.index(), List.of()).forEach(each -> back.accept(each, stored));
    } else if (value instanceof Expr.Member member) {
      back.accept(member.struct(), StructType.of(new Field(member.field().name(), stored)));
    } else if (value instanceof Expr.Call call) {
      if (call.name().equals("cast") && !call.type().isNested()) {
        back.accept(call.child(0), call.type());
      } else if (passing.contains(call.name())) {
        call.children().stream()
            .filter(child -> child.type().equals(call.type()))
            .forEach(child -> back.accept(child, stored));
      }
    }
  }

  /**
   * Leaves out the column for rescued data where a star has brought it along. A row that has any
   * then fails the statement, as it would be stored in part.
   */
  Source withoutRescued(Source rows, List<Named> result, Destination destination) {
    StructType schema = rows.schema();
    List<Integer> kept = kept(result, destination);
    int[] rescued = IntStream.range(0, schema.size()).filter(i -> !kept.contains(i)).toArray();
    if (rescued.length == 0) {
      return rows;
    }
    return rows.map(
            schema,
            some -> {
              IntStream.of(rescued).forEach(i -> checkEmpty(some.get(i)));
              return some;
            })
        .project(
            new StructType(kept.stream().map(schema::field).toList()),
            kept.stream().<Expr>map(i -> Expr.Column.of(schema, i)).toList());
  }

  private List<Integer> kept(List<Named> result, Destination destination) {
    return IntStream.range(0, result.size())
        .filter(
            i ->
                !isRescued(result.get(i))
                    || !destination.hasNoPlace(FileRows.RESCUED, Plan.schema(result)))
        .boxed()
        .toList();
  }

  private boolean isRescued(Named column) {
    List<Origin> found = new ArrayList<>();
    if (column.name().equals(FileRows.RESCUED)) {
      trace(
          column.value(),
          Primitive.STRING,
          PASSING,
          new HashSet<>(),
          (origin, type) -> found.add(origin));
    }
    return found.stream().anyMatch(origin -> origin.call.rescuesUnasked());
  }

  private static void checkEmpty(Vector rescued) {
    for (int row = 0; row < rescued.size(); row++) {
      if (!rescued.isNull(row)) {
        throw new InvalidValueException(
            "A record has values that fit none of its columns: %s. Correct it, or add the column %s STRING to the table."
                .formatted(rescued.getString(row), FileRows.RESCUED));
      }
    }
  }
}
