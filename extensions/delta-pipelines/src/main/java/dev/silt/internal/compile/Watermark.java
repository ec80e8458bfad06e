package dev.silt.internal.compile;

import static java.util.Objects.requireNonNullElse;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.BlockContext;
import dev.silt.internal.dialect.StatementParser.MemberContext;
import dev.silt.internal.dialect.StatementParser.SelectItemContext;
import dev.silt.internal.query.Trees;
import dev.silt.internal.sql.Interval;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Lazy;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.function.Supplier;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/**
 * The time before which a column is expected to have no more values: the newest seen, less a delay.
 */
record Watermark(String relation, String column, Lazy<Marks> marks) {
  private static final long MONTH = 31 * Values.MICROS_PER_DAY;

  /** The relations that hold it, in microseconds, before the batch and after. */
  record Marks(String before, String after) {}

  /** It is computed only if an operator uses it. */
  static Watermark of(
      String rows, String column, Interval delay, Program program, Supplier<String> key) {
    if (delay.months() < 0 || delay.micros() < 0 || delay.months() > 12_000) {
      throw new InvalidExpressionException(
          "A watermark's delay must be from 0 to 1,000 years. Correct it.");
    }
    return new Watermark(
        "",
        column,
        new Lazy<>(
            () -> {
              String name = key.get();
              String before =
                  program.kept(name, "watermark", StructType.of(new Field("mark", Primitive.LONG)));
              String after =
                  program.stage(
                      "SELECT max(mark) AS mark FROM (SELECT %s - %sL AS mark FROM %s UNION ALL SELECT mark FROM %s)"
                          .formatted(
                              micros("max(" + Sql.name(column) + ")"),
                              delay.months() * MONTH + delay.micros(),
                              rows,
                              before));
              program.keep(name, "watermark", after);
              return new Marks(before, after);
            }));
  }

  private static String micros(String time) {
    return "unix_micros(CAST(" + time + " AS TIMESTAMP))";
  }

  Watermark as(String name) {
    return new Watermark("", name, marks);
  }

  Watermark in(String alias) {
    return new Watermark(alias, column, marks);
  }

  /** Whether an expression is the column, and not another relation's of that name. */
  boolean isOn(ParseTree expression) {
    return column.equalsIgnoreCase(Aggregation.column(expression))
        && (!(Trees.core(expression) instanceof MemberContext member)
            || relation.equalsIgnoreCase(Aggregation.column(member.primary())));
  }

  /** The watermark of a SELECT's result, if that has the column unchanged. */
  @Nullable Watermark after(BlockContext block) {
    for (SelectItemContext item : block.selectItem()) {
      if (item.star == null
          ? isOn(item.expression())
          : (item.qualifier == null || Trees.name(item.qualifier).equalsIgnoreCase(relation))
              && (item.except == null
                  || item.except.qualifiedName().stream()
                      .noneMatch(
                          name -> name.stop.getText().replace("`", "").equalsIgnoreCase(column)))) {
        return as(requireNonNullElse(Trees.alias(item), column));
      }
    }
    return null;
  }

  /** A condition, never NULL, that the watermark had reached a time before this batch. */
  String hadReached(String time) {
    return reached(time, marks.get().before());
  }

  String hasReached(String time) {
    return reached(time, marks.get().after());
  }

  private static String reached(String time, String mark) {
    return "coalesce(%s <= (SELECT max(mark) FROM %s), false)".formatted(micros(time), mark);
  }
}
