package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Workers;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks through files for a value that proves a column's convention, as 25/03/2024 does. Nothing is
 * read until an ambiguous value needs it. Thread-safe.
 */
final class Witnesses {
  /** How far into a neighbour a contradiction is looked for, once there is an answer. */
  private static final long CHECKED_RECORDS = 10_000;

  /** How many neighbours are asked a question that is not thorough. */
  private static final int SAMPLED_NEIGHBOURS = 16;

  private final Cells cells;
  private final StructType schema;
  private final Map<Integer, Meant> stored;
  private final boolean loads;
  private final List<Piece> pieces;
  private final List<Piece> neighbours;
  private final Map<Question, Lazy<Map<Convention, String>>> answers = new ConcurrentHashMap<>();

  private final Map<Hearing, Lazy<Optional<Convention>>> testimonies = new ConcurrentHashMap<>();

  private record Hearing(Piece piece, Question question) {}

  /**
   * Whether a column has a convention or its opposite.
   *
   * @param thorough false if the answer is all but sure, and not worth reading every neighbour for
   */
  record Question(int column, Convention convention, boolean thorough) {}

  /**
   * @param stored those of a query's columns that a statement stores
   * @param loads whether all the columns are stored
   * @param neighbours files of the same source that are not being read, the newest first
   */
  Witnesses(
      Cells cells,
      StructType schema,
      Map<Integer, Meant> stored,
      boolean loads,
      List<Piece> pieces,
      List<Piece> neighbours) {
    this.loads = loads;
    this.cells = cells;
    this.schema = schema;
    this.stored = stored;
    this.pieces = pieces;
    this.neighbours = neighbours;
  }

  Witnesses retyped(StructType columns, Map<Integer, Meant> meant) {
    return new Witnesses(cells, columns, meant, loads, pieces, neighbours);
  }

  Cells cells() {
    return cells;
  }

  StructType schema() {
    return schema;
  }

  /** False for a column of a query, where 1.234 is what it is in Spark unless a witness says no. */
  boolean loads(int column) {
    return loads || stored.containsKey(column);
  }

  /** The type whose spellings a column has, which may be read as text for all that. */
  DataType meant(int column) {
    DataType own = schema.field(column).type();
    Meant meant = stored.get(column);
    return meant == null || meant.type().equals(own) ? own : meant.type();
  }

  boolean isCertain(int column) {
    Meant meant = stored.get(column);
    return meant != null && meant.certain();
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
    // A piece that goes against its own reading fails by itself.
    if (question.thorough || pieces.size() > 1) {
      collect(pieces, piece -> in(piece, question), shown);
    }
    if (shown.isEmpty()) {
      collect(
          question.thorough ? neighbours : Piece.sample(neighbours, SAMPLED_NEIGHBOURS),
          piece ->
              in(
                  piece,
                  question,
                  question.thorough && shown.isEmpty() ? Long.MAX_VALUE : CHECKED_RECORDS),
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
      for (long n = 0; n < limit && listener.shown == null && records.next(listener::column); n++) {
        Workers.checkInterrupt();
      }
    } catch (IOException e) {
      throw piece.text().failure(records.line(), e);
    }
  }

  private final class Listener implements Records.Taker, Cells.Chooser {
    private final Question question;
    private @Nullable Convention shown;

    Listener(Question question) {
      this.question = question;
    }

    Records.Taker column(String name) {
      return ColumnNames.position(schema, name) == question.column ? this : NONE;
    }

    @Override
    public void take(@Nullable Object value) {
      try {
        if (value != null && !isMute(value)) {
          cells.convert(Scalar.lasting(value), meant(question.column), this);
        }
      } catch (InvalidValueException | SchemaMismatchException e) {
        // A value that does not fit its column proves nothing.
      }
    }

    /** A quick test for the numbers that prove nothing, of which a file may have millions. */
    private boolean isMute(Object value) {
      return value instanceof Scalar text
          && question.convention == Convention.DECIMAL_COMMA
          && text.as(NumberSpellings.mayBeGrouped(text) ? Primitive.DOUBLE : Primitive.LONG)
              != PlainValues.OTHER;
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
