package dev.silt.internal.read;

import dev.silt.internal.expr.Lengths;
import dev.silt.internal.table.Layout;
import dev.silt.internal.types.Types;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Follows the columns of a table's last version back through its changes of metadata, to find them
 * in the files and partition values of an earlier one.
 */
public final class ColumnTrace {
  /** What makes a column the same before and after a change. */
  enum Identity {
    /** Its physical name, as in ALTER: a column that is dropped and added again is another. */
    PHYSICAL,
    /** Its name, as in REPLACE, which hands out new physical names. */
    NAME,
    /** Its physical name or else its name, as in RESTORE, which may undo either. */
    EITHER
  }

  private final Layout last;
  private final Layout layout;
  private final StructType physical;
  private boolean typesFit = true;

  ColumnTrace(Layout last) {
    this.last = last;
    layout = last;
    physical = last.physicalSchema();
  }

  /** Goes back across one change. */
  ColumnTrace(ColumnTrace newer, Layout older, Identity identity) {
    last = newer.last;
    layout = older;
    physical =
        trace(
            newer.physical,
            new Sides(Side.of(last), Side.of(newer.layout), Side.of(older)),
            identity);
  }

  /** A type at one version, under its logical and its physical names. */
  private record Side(DataType logical, DataType physical) {
    static final Side ABSENT = new Side(StructType.of(), StructType.of());

    static Side of(Layout layout) {
      return new Side(layout.schema(), layout.physicalSchema());
    }

    StructType names() {
      return logical instanceof StructType struct ? struct : StructType.of();
    }

    StructType stored() {
      return physical instanceof StructType struct ? struct : StructType.of();
    }

    Side field(int index) {
      return index < 0
          ? ABSENT
          : new Side(names().field(index).type(), stored().field(index).type());
    }

    Side parts() {
      return new Side(new StructType(Types.parts(logical)), new StructType(Types.parts(physical)));
    }

    /** An array's elements, or a map's entries as a struct. */
    Side inside() {
      return logical instanceof ArrayType || logical instanceof MapType
          ? new Side(Types.element(logical), Types.element(physical))
          : ABSENT;
    }
  }

  /** One type in the last version, and after and before a change. */
  private record Sides(Side last, Side newer, Side older) {
    Sides inside() {
      return new Sides(last.inside(), newer.inside(), older.inside());
    }

    /** The older position of the last version's field, which the newer knows by a physical name. */
    int find(int position, String physicalName, Identity identity) {
      int now = newer.stored().indexOf(physicalName);
      String name = (now < 0 ? last.names().field(position) : newer.names().field(now)).name();
      // If the newer version gives the name to another column, the older one's is that one.
      int named = now < 0 && newer.names().indexOf(name) >= 0 ? -1 : older.names().indexOf(name);
      if (identity == Identity.NAME) {
        return named;
      }
      int same = older.stored().indexOf(physicalName);
      int stored = same >= 0 ? same : older.stored().indexOf(last.stored().field(position).name());
      boolean unclaimed =
          named >= 0 && newer.stored().indexOf(older.stored().field(named).name()) < 0;
      return stored < 0 && identity == Identity.EITHER && unclaimed ? named : stored;
    }
  }

  /** The last version's columns and types, as a reader looks for them in this one's files. */
  StructType physical() {
    return physical;
  }

  /** Where each column had a CHAR before an ALTER, by the names that it has afterwards. */
  public static List<Lengths> charsBefore(Layout after, Layout before) {
    return new ColumnTrace(new ColumnTrace(after), before, Identity.PHYSICAL).chars();
  }

  /** Where each of the last version's columns has a CHAR at this version. */
  List<Lengths> chars() {
    return IntStream.range(0, physical.size())
        .mapToObj(
            i -> {
              int own = layout.physicalSchema().indexOf(physical.field(i).name());
              return own < 0
                  ? Lengths.NONE
                  : renamed(
                      Lengths.of(layout.schema().field(own)).chars(),
                      Side.of(layout).field(own),
                      new Side(last.schema().field(i).type(), physical.field(i).type()));
            })
        .toList();
  }

  /** Both sides have this version's physical names. */
  private static Lengths renamed(Lengths lengths, Side own, Side wanted) {
    if (lengths.parts().isEmpty()) {
      return lengths;
    }
    Lengths all = Lengths.NONE;
    Side from = own.parts();
    Side to = wanted.parts();
    for (int i = 0; i < to.names().size(); i++) {
      int place = from.stored().indexOf(to.stored().field(i).name());
      if (place >= 0) {
        Lengths part = lengths.part(from.names().field(place).name());
        all =
            all.with(
                List.of(to.names().field(i).name()), renamed(part, from.field(place), to.field(i)));
      }
    }
    return all;
  }

  /** The positions of those that are partition columns at this version. */
  int[] partitionColumns() {
    return Arrays.stream(layout.partitionColumns())
        .map(column -> physical.indexOf(layout.physicalSchema().field(column).name()))
        .filter(column -> column >= 0)
        .toArray();
  }

  /** Whether this version's values can be given in the last one's types. */
  boolean typesFit() {
    return typesFit;
  }

  /** How many of this version's columns the last one has. */
  long kept() {
    return layout.physicalSchema().names().stream()
        .filter(name -> physical.indexOf(name) >= 0)
        .count();
  }

  Layout layout() {
    return layout;
  }

  private DataType trace(DataType wanted, Sides sides, Identity identity) {
    DataType before = sides.older.physical;
    if (wanted instanceof StructType struct && before instanceof StructType) {
      return trace(struct, sides, identity);
    }
    if (wanted instanceof ArrayType array && before instanceof ArrayType) {
      return new ArrayType(trace(array.element(), sides.inside(), identity), array.containsNull());
    }
    if (wanted instanceof MapType map && before instanceof MapType) {
      StructType entry = (StructType) trace(Types.element(map), sides.inside(), identity);
      return new MapType(entry.field(0).type(), entry.field(1).type(), map.valueContainsNull());
    }
    typesFit &= wanted.equals(before) || before == Primitive.VOID || Types.widens(before, wanted);
    return wanted;
  }

  private StructType trace(StructType wanted, Sides sides, Identity identity) {
    StructType older = sides.older.stored();
    List<Field> fields = new ArrayList<>();
    BitSet found = new BitSet();
    for (int i = 0; i < wanted.size(); i++) {
      Field field = wanted.field(i);
      int before = sides.find(i, field.name(), identity);
      if (before >= 0 && !found.get(before)) {
        found.set(before);
        Sides inner =
            new Sides(
                sides.last.field(i),
                sides.newer.field(sides.newer.stored().indexOf(field.name())),
                sides.older.field(before));
        fields.add(older.field(before).withType(trace(field.type(), inner, identity)));
      } else {
        // A still earlier version may have it, so it keeps its name unless that is another's.
        boolean taken = older.indexOf(field.name()) >= 0;
        fields.add(new Field(taken ? UUID.randomUUID().toString() : field.name(), field.type()));
      }
    }
    return new StructType(fields);
  }
}
