package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.util.Lazy;
import dev.silt.types.StructType;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks through files for a value that proves a column's convention, as 25/03/2024 does. Nothing is
 * read until an ambiguous value needs it. Thread-safe.
 */
final class Witnesses {
  /** How far into a neighbour a contradiction is looked for, once there is an answer. */
  private static final long CHECKED_RECORDS = 10_000;

  private final Cells cells;
  private final StructType schema;
  private final boolean loads;
  private final List<Piece> pieces;
  private final List<Piece> neighbours;
  private final Map<Question, Lazy<Map<Convention, String>>> answers = new ConcurrentHashMap<>();

  private final Map<Hearing, Lazy<Optional<Convention>>> testimonies = new ConcurrentHashMap<>();

  private record Hearing(Piece piece, Question question) {}

  /** Whether a column has a convention or its opposite. */
  record Question(int column, Convention convention) {}

  /**
   * @param loads see {@link #loads}
   * @param neighbours files of the same source that are not being read, the newest first
   */
  Witnesses(
      Cells cells, StructType schema, boolean loads, List<Piece> pieces, List<Piece> neighbours) {
    this.loads = loads;
    this.cells = cells;
    this.schema = schema;
    this.pieces = pieces;
    this.neighbours = neighbours;
  }

  Cells cells() {
    return cells;
  }

  StructType schema() {
    return schema;
  }

  /** False in a query, where 1.234 is what it is in Spark unless a witness says no. */
  boolean loads() {
    return loads;
  }

  /** What the first value that proves anything shows. */
  @Nullable Convention in(Piece piece, Question question) {
    return testimonies
        .computeIfAbsent(
            new Hearing(piece, question),
            key -> new Lazy<>(() -> Optional.ofNullable(in(piece, question, Long.MAX_VALUE))))
        .get()
        .orElse(null);
  }

  /**
   * The conventions that the files being read show, or else their neighbours, each with a file that
   * shows it.
   */
  Map<Convention, String> inAll(Question question) {
    return answers.computeIfAbsent(question, key -> new Lazy<>(() -> ask(key))).get();
  }

  private Map<Convention, String> ask(Question question) {
    Map<Convention, String> shown = new EnumMap<>(Convention.class);
    collect(pieces, piece -> in(piece, question), shown);
    if (shown.isEmpty()) {
      collect(
          neighbours,
          piece -> in(piece, question, shown.isEmpty() ? Long.MAX_VALUE : CHECKED_RECORDS),
          shown);
    }
    return shown;
  }

  private static void collect(
      List<Piece> some, Function<Piece, @Nullable Convention> ask, Map<Convention, String> shown) {
    for (int i = 0; i < some.size() && shown.size() < 2; i++) {
      Convention convention = ask.apply(some.get(i));
      if (convention != null) {
        shown.putIfAbsent(convention, some.get(i).text().path());
      }
    }
  }

  private @Nullable Convention in(Piece piece, Question question, long limit) {
    Listener listener = new Listener(question);
    try {
      listen(piece, listener, limit);
    } catch (InvalidValueException e) {
      // A malformed file proves nothing more. If it is being loaded, its own reader says why.
    }
    return listener.shown;
  }

  private static void listen(Piece piece, Listener listener, long limit) {
    Records records = piece.open();
    try (records) {
      for (long n = 0; n < limit && listener.shown == null && records.next(listener); n++) {
        listener.positions.endRecord();
      }
    } catch (IOException e) {
      throw piece.text().failure(records.line(), e);
    }
  }

  private final class Listener implements BiConsumer<String, @Nullable Object>, Cells.Chooser {
    private final Question question;
    private final ByName<Integer> positions =
        new ByName<>(name -> ColumnNames.position(schema, name));
    private @Nullable Convention shown;

    Listener(Question question) {
      this.question = question;
    }

    @Override
    public void accept(String name, @Nullable Object value) {
      try {
        if (positions.of(name) == question.column && value != null) {
          cells.convert(Scalar.lasting(value), schema.field(question.column).type(), this);
        }
      } catch (InvalidValueException | SchemaMismatchException e) {
        // A value that does not fit its column proves nothing.
      }
    }

    @Override
    public String choose(Spelling spelling) {
      if (shown == null && spelling.convention() == question.convention) {
        shown = spelling.shown();
      }
      return spelling.by(question.convention);
    }
  }
}
