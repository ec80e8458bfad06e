package dev.silt.internal.ingest;

import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Names;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The columns of some records, or the keys of the objects in a column. Names that {@link
 * ColumnNames} matches are one member, unless a record has both, as with {@code _id} and {@code
 * id}.
 */
final class Members {
  private final Function<String, Inference> make;
  private final Map<String, Spelled> spellings = new LinkedHashMap<>();
  private final Map<String, Kin> kins = new HashMap<>();
  private long record = 1;

  private final class Spelled implements Records.Taker {
    final Inference values;
    final Kin kin;

    Spelled(String name) {
      values = make.apply(name);
      kin = kins.computeIfAbsent(ColumnNames.bare(name), bare -> new Kin());
      kin.names.add(name);
    }

    @Override
    public void take(@Nullable Object value) {
      if (kin.lastRecord == record) {
        kin.apart = true;
      }
      kin.lastRecord = record;
      values.add(value);
    }
  }

  /** The names that match each other. */
  private static final class Kin {
    final Set<String> names = new HashSet<>();
    long lastRecord;
    boolean apart;
  }

  /** A member under its first spelling, and the given field that it stands for, if any. */
  record Member(String name, @Nullable Field given, Inference values) {}

  Members(Function<String, Inference> make) {
    this.make = make;
  }

  private Spelled spelled(String name) {
    return spellings.computeIfAbsent(name, Spelled::new);
  }

  Records.Taker member(String name) {
    return spelled(name);
  }

  void endRecord() {
    record++;
  }

  void endPiece(Lazy<Points> points) {
    spellings.values().forEach(spelled -> spelled.values.endPiece(points));
  }

  void remove(String name) {
    spellings.remove(name);
  }

  void add(Members other) {
    other.spellings.forEach(
        (name, theirs) -> {
          Spelled ours = spelled(name);
          ours.kin.apart |= theirs.kin.apart;
          ours.values.add(theirs.values);
        });
  }

  /**
   * In the order in which they came. A name stands for a field of the first struct that has one.
   */
  List<Member> match(StructType... givens) {
    Map<Object, Member> members = new LinkedHashMap<>();
    spellings.forEach(
        (spelling, spelled) -> {
          String name =
              spelled.kin.apart
                  ? ColumnNames.beside(spelling, spelled.kin.names, givens[0])
                  : spelling;
          Field given = given(name, spelled.kin.apart, givens);
          Object key =
              given != null
                  ? given
                  : spelled.kin.apart ? Names.lower(ColumnNames.legal(name)) : spelled.kin;
          members
              .computeIfAbsent(key, unused -> new Member(name, given, make.apply(spelling)))
              .values
              .add(spelled.values);
        });
    return List.copyOf(members.values());
  }

  private static @Nullable Field given(String name, boolean apart, StructType[] givens) {
    for (StructType given : givens) {
      int position =
          apart ? ColumnNames.closePosition(given, name) : ColumnNames.position(given, name);
      if (position >= 0) {
        return given.field(position);
      }
    }
    return null;
  }
}
