package dev.silt.internal.edit;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Matches target rows with the rows of a source in memory. Equalities in the condition go through a
 * hash table. Where they leave many pairs, inequalities and the operands of an OR are searched by
 * too. The rest is evaluated on the pairs that are left. Thread-safe.
 */
final class Join {
  private static final int PAIRS = 4 * Batch.ROWS;

  /** Up to this many source rows a key, testing each is the fastest way. */
  private static final int FEW_ROWS = 4;

  private final Batch source;
  private final JoinCondition condition;
  private final List<Expr> targetKeys;
  private final List<Vector> sourceKeys;

  /** Set from several threads, and read only after they have all finished. */
  private final boolean[] matched;

  private final KeyIndex index;
  private final PairSearch plain;
  private final List<PairSearch> searches;

  /** Hears of matching pairs. */
  interface Matches {
    void pair(int targetRow, int sourceRow);
  }

  Join(JoinCondition condition, Batch source) {
    this.condition = condition;
    this.source = source;
    targetKeys = condition.targetKeys();
    sourceKeys = condition.keysOfSource(Columns.of(source));

    index = new KeyIndex(sourceKeys, source.size());
    matched = new boolean[source.size()];
    plain = PairSearch.byKeys(condition, index);
    searches =
        source.size() <= (long) FEW_ROWS * index.firstRows().length
            ? List.of(plain)
            : unlessGuarded(
                () ->
                    condition.branches().stream()
                        .map(branch -> PairSearch.byAll(branch, source))
                        .toList(),
                () -> List.of(plain));
  }

  /** A search computes values that an earlier part of the condition may be there to guard. */
  private static <T> T unlessGuarded(Supplier<T> searching, Supplier<T> testing) {
    try {
      return searching.get();
    } catch (InvalidValueException e) {
      return testing.get();
    }
  }

  /** The source rows that no target row has matched. */
  int[] unmatched() {
    return Selections.where(matched.length, row -> !matched[row]);
  }

  /** Target and source rows side by side. */
  Columns pairs(Columns target, int[] targetRows, int[] sourceRows) {
    return target.take(targetRows).beside(condition.width(), Columns.of(source).take(sourceRows));
  }

  /** A condition on the target alone that every matching row meets. */
  Expr pruning() {
    KeyBounds bounds = new KeyBounds(condition);
    bounds.add(sourceKeys, source.size());
    return bounds.pruning();
  }

  /** A source row whose key another has too, or -1. */
  int duplicate() {
    return Arrays.stream(index.firstRows())
        .filter(row -> index.next(row) >= 0)
        .findFirst()
        .orElse(-1);
  }

  /** A source row's key, for messages. */
  String describe(int sourceRow) {
    return targetKeys.isEmpty()
        ? "as row " + (sourceRow + 1) + " of the source does"
        : IntStream.range(0, targetKeys.size())
            .mapToObj(
                key ->
                    targetKeys.get(key)
                        + " = "
                        + Values.abbreviate(sourceKeys.get(key).get(sourceRow)))
            .collect(joining(", ", "with ", ""));
  }

  void match(Columns target, Matches matches) {
    Function<PairSearch, Runnable> prepare =
        search -> {
          Consumer<Matches> probe = search.probe(target);
          return () -> {
            Tester tester = new Tester(Predicates.and(search.condition().rest()), target, matches);
            probe.accept(tester);
            tester.flush();
          };
        };
    unlessGuarded(
            () -> searches.stream().map(prepare).toList(), () -> List.of(prepare.apply(plain)))
        .forEach(Runnable::run);
  }

  /** Tests the pairs that a search finds, many at a time. */
  private final class Tester implements Matches {
    private final Expr rest;
    private final Columns target;
    private final Matches matches;
    private final int[] targetRows;
    private final int[] sourceRows;
    private int count;

    Tester(Expr rest, Columns target, Matches matches) {
      this.rest = rest;
      this.target = target;
      this.matches = matches;
      targetRows = new int[Math.min(PAIRS, Math.max(target.size(), source.size()))];
      sourceRows = new int[targetRows.length];
    }

    @Override
    public void pair(int targetRow, int sourceRow) {
      targetRows[count] = targetRow;
      sourceRows[count++] = sourceRow;
      if (count == targetRows.length) {
        flush();
      }
    }

    void flush() {
      Workers.checkInterrupt();
      if (count > 0) {
        for (int pair :
            rest.select(
                pairs(
                    target, Arrays.copyOf(targetRows, count), Arrays.copyOf(sourceRows, count)))) {
          matched[sourceRows[pair]] = true;
          matches.pair(targetRows[pair], sourceRows[pair]);
        }
      }
      count = 0;
    }
  }
}
