package dev.silt.internal.compile;

import dev.silt.types.Field;
import java.util.List;

/** DISTINCT on a stream. The state is the rows that have been given out. */
final class Deduplication {
  private Deduplication() {}

  /**
   * With a watermark, rows that it has reached are forgotten, and later ones as old are dropped.
   */
  static Rel of(Rel rows, Reads reads) {
    if (reads.isForView()) {
      throw Rewriter.notOnStreams("DISTINCT");
    }
    Program program = reads.program;
    String key = reads.operator(rows.sql());
    String seen = program.kept(key, "distinct", program.plan(rows.sql()));
    Watermark mark = rows.mark();
    String time = mark == null ? "" : Sql.name(mark.column());
    if (mark != null) {
      program.count(
          Compiler.LATE_ROWS,
          "SELECT count(*) FROM (%s) WHERE %s".formatted(rows.sql(), mark.hadReached(time)));
    }
    String fresh =
        program.stage(
            "SELECT * FROM (%s)%s"
                .formatted(rows.sql(), mark == null ? "" : " WHERE NOT " + mark.hadReached(time)));
    if (program.before.state().containsKey(key)) {
      // With the join, it is the new rows that are held in memory, and the old ones only pass by.
      List<String> flat =
          program.schema(seen).fields().stream()
              .filter(field -> !field.type().isNested())
              .map(Field::name)
              .toList();
      fresh =
          program.stage(
              "SELECT * FROM %s EXCEPT SELECT * FROM %s e%s"
                  .formatted(
                      fresh,
                      seen,
                      flat.isEmpty()
                          ? ""
                          : " LEFT SEMI JOIN " + fresh + " k ON " + Sql.same(flat)));
    }
    program.keepMore(
        key,
        "distinct",
        seen,
        List.of(fresh),
        all ->
            mark == null
                ? all
                : "SELECT * FROM (%s) WHERE NOT %s".formatted(all, mark.hasReached(time)));
    return rows.with("SELECT * FROM " + fresh);
  }
}
