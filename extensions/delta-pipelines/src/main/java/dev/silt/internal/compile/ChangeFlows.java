package dev.silt.internal.compile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.ChangeFlowContext;
import dev.silt.internal.dialect.StatementParser.ExpressionContext;
import dev.silt.internal.engine.Sink;
import dev.silt.internal.engine.TableSlice;
import dev.silt.internal.model.Definition;
import dev.silt.internal.model.Expectation;
import dev.silt.internal.query.Trees;
import dev.silt.internal.read.ChangeFeed;
import dev.silt.internal.read.TableFiles;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.state.StaleProgressException;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.types.Types;
import dev.silt.internal.write.RowRules;
import dev.silt.log.Snapshot;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * AUTO CDC. The state is the events. The rows of each key that has a new event are made anew from
 * all its events, so their order of arrival cannot matter, and the files with its old rows are
 * rewritten.
 */
final class ChangeFlows {
  private static final String STATE = "/changes";
  private static final List<String> FLAGS = List.of("__delete", "__truncate");

  private final Definition table;
  private final Program program;
  private final List<String> events = new ArrayList<>();
  private @Nullable History history;
  private boolean truncates;

  ChangeFlows(Definition table, Program program) {
    this.table = table;
    this.program = program;
  }

  /** Stages a flow's new events, and returns its source. */
  Rel add(ChangeFlowContext flow, Rewriter rewriter) {
    Rel source = rewriter.relation(flow.relation(), new HashMap<>());
    if (source.sql().isEmpty() || table.transform != null) {
      throw new InvalidExpressionException(
          "Changes come from one table, view or folder, with no Java function. Put the rest into a view.");
    }
    String sequence = rewriter.text(flow.sequence);
    StructType given = program.plan("SELECT * FROM " + source.sql());
    History own =
        History.of(
            flow,
            given,
            program.plan("SELECT " + sequence + " FROM " + source.sql()).field(0).type());
    if (history != null && !history.equals(own)) {
      throw new InvalidExpressionException(
          "The flows of %s differ in their columns, keys, sequence or kind of history. Make them alike."
              .formatted(table.name));
    }
    history = own;
    truncates |= flow.truncate != null;

    // A delete need have nothing but its key and its sequence.
    List<Expectation> rules = new ArrayList<>();
    table.expectations.forEach(
        rule ->
            rules.add(
                new Expectation(
                    rule.dataset(),
                    rule.name(),
                    String.join(" OR ", FLAGS) + " OR (" + rule.condition() + "\n)",
                    rule.action())));
    rules.add(demand("SEQUENCE BY has a value", Sql.each(own.order(), "%s IS NOT NULL", " AND ")));
    Function<@Nullable ExpressionContext, String> flag =
        condition ->
            condition == null ? "false" : "coalesce(" + rewriter.text(condition) + ", false)";
    String stage =
        program.stage(
            "SELECT %s, %s, %s AS __delete, %s AS __truncate, %sL AS __batch FROM %s"
                .formatted(
                    own.columns().stream()
                        .map(name -> own.keys().contains(name) ? key(name, given) : Sql.name(name))
                        .collect(joining(", ")),
                    own.orderFrom(sequence),
                    flag.apply(flow.delete),
                    flag.apply(flow.truncate),
                    program.before.batch(),
                    source.sql()),
            null,
            rules);
    events.add(stage);
    program.quarantined.add(stage);
    return source;
  }

  /** The select item of a key as the table stores it. */
  private String key(String name, StructType source) {
    Field column =
        (table.declaresTypes() && table.columns.indexOf(name) >= 0 ? table.columns : source)
            .field(name);
    DataType type = Types.plain(column.type());
    String value =
        type.isNested() || type.equals(source.field(name).type())
            ? Sql.name(name)
            : "CAST(%s AS %s)".formatted(Sql.name(name), type);
    boolean partitions = table.partitionBy.stream().anyMatch(name::equalsIgnoreCase);
    return RowRules.stored(column, partitions, value) + " AS " + Sql.name(name);
  }

  /** A rule of our own, which no report shows. */
  private static Expectation demand(String name, String condition) {
    return new Expectation("", name, condition, Expectation.Action.FAIL);
  }

  /** {@code target} is the table as it is, if its rows stay. Returns the program. */
  Program apply(@Nullable Snapshot target) {
    History rows = requireNonNull(history);
    if (table.columns.fields().stream()
            .anyMatch(column -> column.metadata().containsKey(Ddl.IDENTITY_STEP))
        || table.properties.entrySet().stream()
            .anyMatch(
                property ->
                    property
                        .toString()
                        .equalsIgnoreCase(TableProperty.ROW_TRACKING.key() + "=true"))) {
      throw Trees.unsupported(
          "An identity column or row tracking in the target of AUTO CDC", "Leave it out");
    }
    String arrived = "(" + Program.union(events) + ")";
    program.count(
        "num_upserted_rows",
        "SELECT count(*) FROM %s WHERE NOT __delete AND NOT __truncate".formatted(arrived));
    program.count("num_deleted_rows", "SELECT count(*) FROM %s WHERE __delete".formatted(arrived));
    List<String> kept =
        rows.needsOnlyNewest()
            ? List.of(program.stage(rows.newestOf(arrived, program.schema(events.get(0)))))
            : events;
    StructType schema = program.schema(kept.get(0));
    String fresh = "(" + Program.union(kept) + ")";
    refuseTies(rows, fresh, program.schema(events.get(0)));

    String signature = rows.signature();
    String old = program.kept(STATE, signature, schema);
    if (!program.before.state().containsKey(STATE) && !program.before.sources().isEmpty()) {
      throw new StaleProgressException("The table was filled by flows that append.");
    }
    program.keepMore(STATE, signature, old, kept, all -> rows.needed(all, schema));
    String made;
    if (program.before.batch() == 0 && !truncates) {
      made = rows.ofFirst(fresh);
    } else {
      String keys = Sql.names(rows.keys());
      String changed =
          program.stage(
              "SELECT DISTINCT %s FROM %s WHERE NOT __truncate".formatted(keys, fresh)
                  + (truncates
                      ? " UNION SELECT %s FROM %s WHERE NOT __truncate AND EXISTS (SELECT 1 FROM %s WHERE __truncate)"
                          .formatted(keys, old, fresh)
                      : ""));
      made =
          rows.of("(SELECT * FROM %s UNION ALL SELECT * FROM %s)".formatted(old, fresh), changed);
      if (target != null && program.before.batch() > 0) {
        made = rewrite(target, rows, made, changed);
      }
    }
    program.outputs.add(
        new Program.Step(
            table.name,
            made,
            program.sink(
                made, null, List.of(), table.declaresTypes() ? Sink.Mode.CAST : Sink.Mode.EXACT)));
    return program;
  }

  /** Plans to fail if two different events have one key and sequence. */
  private void refuseTies(History rows, String fresh, StructType event) {
    String place = Sql.names(rows.keys()) + ", " + Sql.names(rows.order());
    String repeated =
        (rows.needsOnlyNewest()
                ? "SELECT %s FROM %s WHERE __repeat"
                : "SELECT %1$s FROM %2$s GROUP BY %1$s HAVING count(*) > 1")
            .formatted(place, fresh);
    List<String> comparable =
        event.fields().stream()
            .filter(field -> History.isComparable(field.type()))
            .map(Field::name)
            .toList();
    program.stage(
        "SELECT %1$s FROM (SELECT DISTINCT %2$s FROM %3$s e LEFT SEMI JOIN (%4$s) k ON %5$s AND %6$s WHERE NOT __truncate) GROUP BY %1$s HAVING count(*) > 1"
            .formatted(
                place,
                Sql.names(comparable),
                fresh,
                repeated,
                Sql.same(rows.keys()),
                Sql.same(rows.order())),
        null,
        List.of(
            demand(
                "a key has one change at each value of SEQUENCE BY; add a column that settles ties, as in STRUCT(time, id)",
                "false")));
  }

  /** Plans to take the keys' old rows out of the table, and returns the query of the new ones. */
  private String rewrite(Snapshot target, History rows, String made, String allKeys) {
    String sameKey = Sql.same(rows.keys());
    String stored = program.input(new TableSlice(TableFiles.of(target, target.files()), true));
    String keys = allKeys;
    String result = made;
    if (target.layout().get(TableProperty.CHANGE_DATA_FEED)) {
      String after = program.stage(made);
      keys = feed(stored, after, allKeys, rows, target.schema());
      result = "SELECT * FROM %s e LEFT SEMI JOIN %s k ON %s".formatted(after, keys, sameKey);
    }
    String touched = program.relation((StructType) Types.plain(target.schema()));
    program.rewrite =
        new Program.Rewrite(
            program.stage(
                "SELECT DISTINCT %s FROM %s e LEFT SEMI JOIN %s k ON %s"
                    .formatted(TableSlice.FILE.name(), stored, keys, sameKey)),
            touched);
    String others =
        "SELECT * FROM %s e LEFT ANTI JOIN %s k ON %s".formatted(touched, keys, sameKey);
    program.upkeep.add(new Program.Step("", others, Sink.plain(program.schema(touched))));
    return result;
  }

  /** Plans the change data feed, and returns the keys whose rows do change. */
  private String feed(String stored, String after, String keys, History rows, StructType target) {
    StructType schema = program.schema(after);

    String before =
        program.stage(
            "SELECT %s FROM %s e LEFT SEMI JOIN %s k ON %s"
                .formatted(
                    schema.fields().stream()
                        .map(
                            field ->
                                "CAST(%s AS %s) AS %s"
                                    .formatted(
                                        target.indexOf(field.name()) < 0
                                            ? "NULL"
                                            : Sql.name(field.name()),
                                        field.type(),
                                        Sql.name(field.name())))
                        .collect(joining(", ")),
                    stored,
                    keys,
                    Sql.same(rows.keys())));
    BinaryOperator<String> without =
        (all, others) ->
            History.isComparable(schema)
                ? program.stage("SELECT * FROM %s EXCEPT SELECT * FROM %s".formatted(all, others))
                : all;
    String gone = without.apply(before, after);
    String come = without.apply(after, before);
    String side =
        "SELECT e.*, CASE WHEN k.__other THEN '%s' ELSE '%s' END AS _change_type FROM %s e LEFT JOIN (SELECT *, true AS __other FROM %s) k ON %s";
    String sql =
        side.formatted("update_preimage", ChangeFeed.DELETE, gone, come, rows.sameRow())
            + " UNION ALL "
            + side.formatted("update_postimage", ChangeFeed.INSERT, come, gone, rows.sameRow());
    program.upkeep.add(
        new Program.Step("", sql, program.sink(sql, null, List.of(), Sink.Mode.CHANGES)));
    return program.stage(
        "SELECT %1$s FROM %2$s UNION SELECT %1$s FROM %3$s"
            .formatted(Sql.names(rows.keys()), gone, come));
  }
}
