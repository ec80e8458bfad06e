package dev.silt.internal.ingest;

import static dev.silt.internal.ingest.Convention.DECIMAL_COMMA;
import static dev.silt.internal.ingest.Convention.DECIMAL_POINT;

import dev.silt.internal.types.Values;
import dev.silt.internal.util.Lazy;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds whether the dates or numbers of a new column can be read in one way only. It settles them
 * as {@link ColumnReader} will: by their own piece, or else by what the others agree on.
 */
final class Readings {
  private final Consumer<String> plainValues;
  private final Map<Convention, Spelling> proofs = new EnumMap<>(Convention.class);

  /** The first ambiguous value of each shape. */
  private final Map<Shape, Spelling> open = new EnumMap<>(Shape.class);

  /** Whether all of those are numbers that are plain unless another file says otherwise. */
  private boolean likelyPlain = true;

  private @Nullable String conflict;

  /** The first value that may also be a list of two numbers. */
  private @Nullable String pair;

  /** Whether something shows that such values are no lists. */
  private boolean noPairs;

  private boolean pairsAmongCommas;
  private boolean onlyCents = true;

  private enum Shape {
    DATE,
    WITH_COMMA,
    WITH_POINT
  }

  /**
   * @param plainValues hears how a program would spell each value, once that is settled
   */
  Readings(Consumer<String> plainValues) {
    this.plainValues = plainValues;
  }

  void add(Spelling spelling) {
    Convention shown = spelling.shown();
    boolean date = spelling.convention() == Convention.DAY_FIRST;
    if (!date && !noPairs) {
      hearNumber(spelling);
    }
    if (shown != null) {
      proofs.putIfAbsent(shown, spelling);
    } else if (spelling.isAmbiguous()) {
      open.putIfAbsent(
          date ? Shape.DATE : spelling.isPlainToo() ? Shape.WITH_POINT : Shape.WITH_COMMA,
          spelling);
    }
    // The two readings of a date have one type.
    if (date || !spelling.isAmbiguous()) {
      plainValues.accept(spelling.by(spelling.convention()));
    }
  }

  private void hearNumber(Spelling number) {
    String text = number.text();
    if (NumberSpellings.mayBePair(text)) {
      pair = pair == null && number.shown() == DECIMAL_COMMA ? text : pair;
      onlyCents &= text.indexOf(',') == text.length() - 3;
    } else {
      noPairs = !text.chars().allMatch(Character::isDigit);
    }
  }

  boolean proves(Convention convention) {
    return proofs.containsKey(convention);
  }

  /** Whether a number such as 1.234 waits to be settled, so that another tells nothing new. */
  boolean awaitsPoints() {
    return open.containsKey(Shape.WITH_POINT);
  }

  /** Settles what a piece can by itself. */
  void endPiece(Lazy<Points> points) {
    proofs.forEach(
        (convention, proof) -> {
          Spelling rival = proofs.get(convention.opposite());
          if (rival != null && conflict == null) {
            conflict = contrast(proof, rival);
          }
        });
    if (awaitsPoints() && (points.get().areDecimal() || points.get().arePresumedDecimal())) {
      if (proves(DECIMAL_COMMA)) {
        // The file's first rows gave no hint, so its reader would learn it too late.
        conflict = open.values().iterator().next().doubt();
      }
      if (points.get().areDecimal()) {
        settle(Spelling::isPlainToo, DECIMAL_POINT);
      }
    }
    if (pair != null) {
      noPairs |= points.get().suggestsDecimalCommas();
      pairsAmongCommas = points.get().separator() == ',';
    }
    settleByProofs();
    likelyPlain =
        open.values().stream().allMatch(one -> one.isPlainToo() && points.get().areLikelyDecimal());
  }

  void add(Readings other) {
    other.proofs.forEach(proofs::putIfAbsent);
    other.open.forEach(open::putIfAbsent);
    likelyPlain &= other.likelyPlain;
    pair = pair == null ? other.pair : pair;
    noPairs |= other.noPairs;
    pairsAmongCommas |= other.pairsAmongCommas;
    onlyCents &= other.onlyCents;
    conflict = conflict == null ? other.conflict : conflict;
  }

  /** Settles the rest. Returns why the column must stay text, or null if it need not. */
  @Nullable String end() {
    settleByProofs();
    if (likelyPlain && !proves(DECIMAL_COMMA)) {
      settle(Spelling::isPlainToo, DECIMAL_POINT);
    }
    String doubt =
        conflict != null || open.isEmpty() ? conflict : open.values().iterator().next().doubt();
    // If they are not even of the others' kind, no option would help.
    open.values().forEach(spelling -> plainValues.accept(spelling.by(spelling.convention())));
    return doubt == null && pairsAmongCommas && !onlyCents && mayBePairs()
        ? "%s may be a number or a list. For a number, give the option decimalSeparator."
            .formatted(Values.abbreviate(pair))
        : doubt;
  }

  /** What to tell of a column that has become numbers, if they may have been something else. */
  @Nullable String remark() {
    return mayBePairs()
        ? "%s was read with a decimal comma. If it is a list, make the column a STRING with the option schemaHints."
            .formatted(Values.abbreviate(pair))
        : null;
  }

  private boolean mayBePairs() {
    return pair != null && !noPairs;
  }

  private void settleByProofs() {
    for (Convention convention : proofs.keySet()) {
      if (!proves(convention.opposite())) {
        settle(
            spelling ->
                spelling.convention() == convention
                    || spelling.convention() == convention.opposite(),
            convention);
      }
    }
  }

  private void settle(Predicate<Spelling> which, Convention convention) {
    open.values().stream()
        .filter(which)
        .forEach(spelling -> plainValues.accept(spelling.by(convention)));
    open.values().removeIf(which);
  }

  private static String contrast(Spelling one, Spelling other) {
    return "%s has %s, but %s has %s. Correct one of them."
        .formatted(
            Values.abbreviate(one.text()),
            one.shown(),
            Values.abbreviate(other.text()),
            other.shown());
  }
}
