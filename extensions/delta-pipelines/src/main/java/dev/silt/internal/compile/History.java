package dev.silt.internal.compile;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.ChangeFlowContext;
import dev.silt.internal.dialect.StatementParser.ChoiceContext;
import dev.silt.internal.query.Trees;
import dev.silt.internal.types.Types;
import dev.silt.types.DataType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that makes a table's rows from the events of AUTO CDC. An event has the table's columns,
 * its sequence as flat columns, {@code __delete}, {@code __truncate} and {@code __batch}.
 *
 * @param tracked in SCD type 2, the columns whose change starts a version; null in type 1
 */
record History(
    List<String> columns,
    List<String> keys,
    DataType sequence,
    boolean ignoresNulls,
    @Nullable List<String> tracked,
    boolean truncates) {
  private static final String START = "__START_AT";

  static History of(ChangeFlowContext flow, StructType source, DataType sequence) {
    List<String> columns = choose(flow.columns, source);
    StructType stored = source.select(columns.stream().mapToInt(source::require).toArray());
    List<String> keys =
        Trees.names(flow.keys).stream().map(key -> stored.field(key).name()).toList();
    String type = flow.scd == null ? "1" : flow.scd.getText();
    if (!type.matches("[12]")
        || (type.equals("1") ? flow.tracked != null : flow.truncate != null)) {
      throw new InvalidExpressionException(
          "The SCD type is 1 or 2. Only 1 can truncate, and only 2 tracks history. Correct the flow.");
    }
    return new History(
        columns,
        keys,
        sequence,
        flow.ignore != null,
        type.equals("1")
            ? null
            : choose(flow.tracked, stored).stream().filter(name -> !keys.contains(name)).toList(),
        flow.truncate != null);
  }

  private static List<String> choose(@Nullable ChoiceContext choice, StructType all) {
    List<String> named =
        choice == null
            ? List.of()
            : (choice.names() != null
                    ? Trees.names(choice.names()).stream()
                    : choice.qualifiedName().stream().map(Trees::column))
                .map(name -> all.field(name).name())
                .toList();
    return choice != null && choice.star == null
        ? named
        : all.names().stream().filter(name -> !named.contains(name)).toList();
  }

  static boolean isComparable(DataType type) {
    return !Types.contains(type, part -> part instanceof MapType || part == Primitive.VARIANT);
  }

  /** As {@link Sql#same}, for what tells the table's rows apart. */
  String sameRow() {
    return Sql.same(keys)
        + (tracked == null
            ? ""
            : fields().stream()
                .map(field -> " AND e.%1$s%2$s = k.%1$s%2$s".formatted(START, field))
                .collect(joining()));
  }

  String signature() {
    return "changes " + keys + " " + ignoresNulls + " " + (tracked == null ? 1 : 2);
  }

  /** What follows the sequence to give each of its flat parts. */
  private List<String> fields() {
    return sequence instanceof StructType struct
        ? struct.names().stream().map(name -> "." + Sql.name(name)).toList()
        : List.of("");
  }

  List<String> order() {
    return IntStream.range(0, fields().size()).mapToObj(i -> "__sequence" + i).toList();
  }

  String orderFrom(String expression) {
    return IntStream.range(0, fields().size())
        .mapToObj(i -> "(" + expression + ")" + fields().get(i) + " AS " + order().get(i))
        .collect(joining(", "));
  }

  /** Of two events with one sequence, the one that came in a later batch wins. */
  private String newest(String partition) {
    return "row_number() OVER (%s ORDER BY %s, __batch DESC, __delete DESC) AS __rank"
        .formatted(
            partition.isEmpty() ? "" : "PARTITION BY " + partition,
            Sql.each(order(), "%s DESC", ", "));
  }

  /** Whether a key's newest event alone decides its row. */
  boolean needsOnlyNewest() {
    return tracked == null && !ignoresNulls;
  }

  /** Each key's events with its highest sequence. All but one of them have {@code __repeat}. */
  String newestOf(String events, StructType schema) {
    String key = Sql.names(keys) + ", __truncate";
    return "SELECT %s, __rank > 1 AS __repeat FROM (SELECT *, %s, rank() OVER (PARTITION BY %s ORDER BY %s) AS __place FROM %s) WHERE __place = 1"
        .formatted(
            Sql.names(schema.names()),
            newest(key),
            key,
            Sql.each(order(), "%s DESC", ", "),
            events);
  }

  /** The events that can still decide a row, whatever comes later. */
  String needed(String events, StructType schema) {
    return !needsOnlyNewest()
        ? events
        : "SELECT %s FROM (SELECT *, %s FROM (%s)) WHERE __rank = 1"
            .formatted(Sql.names(schema.names()), newest(Sql.names(keys) + ", __truncate"), events);
  }

  /** The rows that the first batch's events make, if none of them truncates. */
  String ofFirst(String events) {
    return needsOnlyNewest()
        ? "SELECT %s FROM %s WHERE NOT __repeat AND NOT __delete"
            .formatted(Sql.names(columns), events)
        : rows("SELECT * FROM " + events);
  }

  /** The rows of some keys. */
  String of(String all, String someKeys) {
    String order = Sql.names(order());
    String events =
        "SELECT %s, %s FROM %s e LEFT SEMI JOIN %s k ON %s WHERE NOT __truncate"
            .formatted(
                Sql.names(columns), order + ", __delete, __batch", all, someKeys, Sql.same(keys));
    if (truncates) {
      // To each key, a truncation is a delete.
      events +=
          " UNION ALL SELECT %s, %s, true, __batch FROM %s k CROSS JOIN (SELECT * FROM (SELECT *, %s FROM %s WHERE __truncate) WHERE __rank = 1) e"
              .formatted(
                  columns.stream()
                      .map(name -> (keys.contains(name) ? "k." : "e.") + Sql.name(name))
                      .collect(joining(", ")),
                  order,
                  someKeys,
                  newest(""),
                  all);
    }
    return rows(events);
  }

  private String rows(String all) {
    String key = Sql.names(keys);
    String order = Sql.names(order());
    List<String> values = columns.stream().filter(name -> !keys.contains(name)).toList();
    String rest = order + ", __delete, __batch";
    String events = all;
    if (!needsOnlyNewest()) {
      events =
          "SELECT %s, %s FROM (SELECT *, %s FROM (%s)) WHERE __rank = 1"
              .formatted(Sql.names(columns), rest, newest(key + ", " + order), events);
    }
    String inOrder = "PARTITION BY " + key + " ORDER BY " + order;
    if (ignoresNulls && !values.isEmpty()) {
      // A value lasts until its key is deleted.
      events =
          "SELECT %s, %s, %s FROM (SELECT *, count_if(__delete) OVER (%s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS __deletes FROM (%s))"
                  .formatted(
                      key,
                      Sql.each(values, "last(%1$s, true) OVER life AS %1$s", ", "),
                      rest,
                      inOrder,
                      events)
              + " WINDOW life AS (PARTITION BY %s, coalesce(__deletes, 0L) ORDER BY %s ROWS UNBOUNDED PRECEDING)"
                  .formatted(key, order);
    }
    if (tracked == null) {
      return "SELECT %s FROM (SELECT *, %s FROM (%s)) WHERE __rank = 1 AND NOT __delete"
          .formatted(Sql.names(columns), newest(key), events);
    }
    String whole =
        sequence instanceof StructType struct
            ? IntStream.range(0, struct.size())
                .mapToObj(i -> Sql.literal(struct.field(i).name()) + ", " + order().get(i))
                .collect(joining(", ", "named_struct(", ")"))
            : order;
    String starts =
        "SELECT *, %s AS __at, __delete OR coalesce(lag(__delete) OVER w, true)%s AS __starts FROM (%s) WINDOW w AS (%s)"
            .formatted(
                whole,
                Sql.each(tracked, " OR NOT (%1$s <=> lag(%1$s) OVER w)", ""),
                events,
                inOrder);
    // A version has the values of its last event, and ends where the next event starts one.
    return ("SELECT %1$s, %2$s, __END_AT FROM (SELECT *, last(CASE WHEN __starts THEN __at END, true) OVER (%3$s ROWS UNBOUNDED PRECEDING) AS %2$s,"
            + " lead(__at) OVER (%3$s) AS __END_AT, coalesce(lead(__starts) OVER (%3$s), true) AS __ends FROM (%4$s)) WHERE __ends AND NOT __delete")
        .formatted(Sql.names(columns), START, inOrder, starts);
  }
}
