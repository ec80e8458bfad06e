package dev.silt.internal.join;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Source;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Matches probe rows with build rows that are in memory. Equalities in the condition go through a
 * hash table. Where they leave many pairs, inequalities and the operands of an OR are searched by
 * too. The rest is evaluated on the pairs that are left. Thread-safe.
 */
final class JoinTable {
  /** Up to this many build rows a key, testing each is the fastest way. */
  private static final int FEW_ROWS = 4;

  private static final int RANGE_BYTES_PER_ROW = 72;
  private static final int SPLIT_ROWS = 16 * Batch.ROWS;

  private final JoinCondition condition;
  private final HashJoin.Rules rules;
  private final Batch rows;
  private final IntToLongFunction numbers;
  private final Workers workers;
  private final GatherSizes sizes;
  private final List<Vector> keys;
  private final KeyIndex index;
  private final PairSearch plain;
  private final List<PairSearch> searches;

  /** Set from several threads, and complete once they have all finished. */
  private final boolean[] matched;

  /** {@code numbers} gives a row's number for messages. */
  JoinTable(
      JoinCondition condition,
      HashJoin.Rules rules,
      Batch rows,
      IntToLongFunction numbers,
      Workers workers) {
    this.condition = condition;
    this.rules = rules;
    this.rows = rows;
    this.numbers = numbers;
    this.workers = workers;
    sizes = new GatherSizes(rows.columns(), workers);
    keys =
        workers.map(
            condition.buildKeys(), key -> key.evaluate(condition.buildSide(Columns.of(rows))));
    index = new KeyIndex(keys, rows.size(), workers);
    HashJoin.Refusal secondKey = rules.secondKey();
    if (secondKey != null && index.distinct() < rows.size()) {
      throw refuse(secondKey, Selections.where(rows.size(), row -> index.next(row) >= 0)[0]);
    }
    matched = new boolean[rows.size()];
    plain = PairSearch.byKeys(condition, index);
    searches =
        condition.rest().isEmpty() || rows.size() <= (long) FEW_ROWS * index.distinct()
            ? List.of(plain)
            : unlessGuarded(
                () ->
                    workers.map(
                        condition.branches(), branch -> PairSearch.byAll(branch, rows, workers)),
                () -> List.of(plain));
  }

  /** The most that the searches for a condition take. */
  static long indexBytesPerRow(JoinCondition condition) {
    long bytes = KeyIndex.BYTES_PER_ROW;
    for (JoinCondition branch :
        condition.rest().isEmpty() ? List.<JoinCondition>of() : condition.branches()) {
      bytes += KeyIndex.BYTES_PER_ROW + (branch.bounds().isEmpty() ? 0 : RANGE_BYTES_PER_ROW);
    }
    return bytes;
  }

  /** A search computes values that an earlier part of the condition may be there to guard. */
  private static <T> T unlessGuarded(Supplier<T> searching, Supplier<T> testing) {
    try {
      return searching.get();
    } catch (InvalidValueException e) {
      return testing.get();
    }
  }

  Batch rows() {
    return rows;
  }

  GatherSizes sizes() {
    return sizes;
  }

  HashJoin.Rules rules() {
    return rules;
  }

  boolean isMatched(int row) {
    return matched[row];
  }

  void setMatched(int row) {
    matched[row] = true;
  }

  /** The row that each probe row matches, or -1. */
  int[] partners(Columns probe) {
    if (condition.rest().isEmpty()) {
      return byKeys(probe);
    }
    int[] partners = new int[probe.size()];
    Arrays.fill(partners, -1);
    Function<PairSearch, Runnable> prepare =
        search -> {
          Consumer<PairSearch.Pairs> finder = search.probe(probe);
          return () -> {
            PairTester tester = new PairTester(this, search.condition(), probe, partners, workers);
            finder.accept(tester);
            tester.flush();
          };
        };
    unlessGuarded(
            () -> searches.stream().map(prepare).toList(), () -> List.of(prepare.apply(plain)))
        .forEach(Runnable::run);
    return partners;
  }

  /** The rows of a key all match, so they are walked once however many probe rows have it. */
  private int[] byKeys(Columns probe) {
    int[] partners = plain.firstRows(probe);
    for (int first : partners) {
      if (first >= 0) {
        if (index.next(first) >= 0) {
          secondMatch(index.next(first));
        }
        for (int row = first; row >= 0 && !matched[row]; row = index.next(row)) {
          matched[row] = true;
        }
      }
    }
    return partners;
  }

  /** Hears of a row that matches a probe row which has a partner already. */
  void secondMatch(int row) {
    HashJoin.Refusal refusal = rules.secondMatch();
    if (refusal != null) {
      throw refuse(refusal, row);
    }
  }

  private RuntimeException refuse(HashJoin.Refusal refusal, int row) {
    return refusal.of(
        IntStream.range(0, keys.size())
            .mapToObj(
                key ->
                    condition.probeKeys().get(key)
                        + " = "
                        + Values.abbreviate(keys.get(key).get(row)))
            .collect(joining(", ")),
        numbers.applyAsLong(row));
  }

  /** Passes probe rows on, in several goes if their partners are large. */
  void emit(Columns probe, int[] partners, HashJoin.Output output) {
    for (int from = 0, to; from < partners.length; from = to) {
      to = sizes.end(partners, from, partners.length);
      if (to - from == partners.length) {
        output.accept(probe, rows, partners);
      } else {
        output.accept(
            probe.filter(Selections.range(from, to - from)),
            rows,
            Arrays.copyOfRange(partners, from, to));
      }
    }
  }

  /** The rows that no probe row has matched. */
  Source unmatched() {
    int[] chosen = Selections.where(matched.length, row -> !matched[row]);
    List<Source.Split> splits = new ArrayList<>();
    for (int from = 0; from < chosen.length; from += SPLIT_ROWS) {
      int[] some = Arrays.copyOfRange(chosen, from, Math.min(from + SPLIT_ROWS, chosen.length));
      long bytes = rows.byteSize() * some.length / rows.size();
      splits.add(new Source.Split(Math.max(1, bytes), false, () -> gather(some)));
    }
    return new Source(rows.schema(), splits);
  }

  private Cursor gather(int[] chosen) {
    List<int[]> batches = new ArrayList<>();
    for (int from = 0, to; from < chosen.length; from = to) {
      to = sizes.end(chosen, from, Math.min(from + Batch.ROWS, chosen.length));
      batches.add(Arrays.copyOfRange(chosen, from, to));
    }
    return Cursor.of(batches.stream().map(some -> Columns.of(rows).take(some)).iterator());
  }
}
