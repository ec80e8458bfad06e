package dev.silt.internal.ingest;

import static dev.silt.types.Primitive.BINARY;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.VARIANT;
import static dev.silt.types.Primitive.VOID;
import static java.util.Objects.requireNonNull;

import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Casts;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.types.Values;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/**
 * Reads the columns of text files for the table's columns that will store them, wherever the
 * inferred type would change a value on its way: {@code 1.10} must not reach a STRING as {@code
 * 1.1}. Their dates and numbers are read as a load reads them.
 */
public final class Retyping {
  private static final int DOUBLE_DIGITS = 15;
  private static final int SPARE_SCALE = 18;

  private final FileRows.Reading files;
  private final FileOptions options;
  private final boolean exact;

  /** The types that each column meets in the table, by its position. */
  private final Map<Integer, List<DataType>> places = new HashMap<>();

  private final Set<Integer> certain = new HashSet<>();

  /**
   * @param exact whether a number gets the very type of its column, and not one with room to spare
   */
  public Retyping(FileRows.Reading files, FileOptions options, boolean exact) {
    this.files = files;
    this.options = options;
    this.exact = exact;
  }

  /** Notes that a column is bound for one of the table's. */
  public void store(int position, DataType stored) {
    if (files.retyped() != null && !files.schema().field(position).equals(FileRows.METADATA)) {
      places.computeIfAbsent(position, key -> new ArrayList<>()).add(stored);
    }
  }

  /**
   * Notes that each value of a column reaches its place as it is. One that does not fit is then a
   * bad value of its record, unless it would go to rescued data that the query may leave out.
   */
  public void storeAll(int position) {
    if (options.text("rescuedDataColumn") == null) {
      certain.add(position);
    }
  }

  /** Whether {@link #reading} may differ from the files as they were given. */
  public boolean hasPlaces() {
    return !places.isEmpty();
  }

  /** For a reader that converts nothing: only what is bound for a STRING changes. */
  public static Field text(Field inferred, DataType stored, FileOptions options) {
    return isStated(inferred, options)
        ? inferred
        : inferred.withType(
            leaves(inferred.type(), stored, (own, other) -> other == STRING ? STRING : own));
  }

  /** The files for columns that they fill in their order. */
  FileRows.Reading inOrder(StructType stored) {
    for (int i = 0; i < Math.min(files.schema().size(), stored.size()); i++) {
      store(i, stored.field(i).type());
      storeAll(i);
    }
    return reading();
  }

  /** Whether no option says what is to become of values that fit no column. */
  public boolean rescuesUnasked() {
    return options.text("rescuedDataColumn", "mode", "schema") == null;
  }

  private DataType leaf(DataType inferred, DataType stored) {
    if (stored == STRING || stored == BINARY) {
      return STRING;
    } else if (inferred == STRING && stored.isNested() && stored != VARIANT) {
      // A column that has only nulls is inferred as text.
      return VOID;
    } else if (inferred == DOUBLE && outdoesDouble(stored)) {
      return exact ? stored : roomy(stored);
    }
    return inferred.isIntegral() && stored == DATE ? STRING : inferred;
  }

  /** Text is respelled for a date or a number. BINARY stands for text that must stay as it is. */
  private static DataType meant(DataType own, DataType stored) {
    if (own == BINARY || own.isNested() || stored.isNested()) {
      return own;
    }
    return stored == STRING ? BINARY : stored;
  }

  private static boolean outdoesDouble(DataType type) {
    return type == LONG
        || (type instanceof DecimalType decimal && decimal.precision() > DOUBLE_DIGITS);
  }

  private static DecimalType roomy(DataType number) {
    return new DecimalType(
        DecimalType.MAX_PRECISION,
        number instanceof DecimalType decimal
            ? Math.max(
                decimal.scale(),
                Math.min(
                    SPARE_SCALE, DecimalType.MAX_PRECISION - decimal.precision() + decimal.scale()))
            : SPARE_SCALE);
  }

  /** Replaces the parts of a type that have a counterpart in another. */
  private static DataType leaves(DataType own, DataType other, BinaryOperator<DataType> change) {
    if (own instanceof ArrayType array && other instanceof ArrayType counterpart) {
      return new ArrayType(leaves(array.element(), counterpart.element(), change));
    }
    if (own instanceof StructType struct && other instanceof StructType counterpart) {
      boolean inOrder =
          struct.size() == counterpart.size()
              && struct.names().stream().allMatch(name -> counterpart.indexOf(name) < 0);
      List<Field> fields = new ArrayList<>();
      for (Field field : struct.fields()) {
        int place = inOrder ? fields.size() : counterpart.indexOf(field.name());
        fields.add(
            place < 0
                ? field
                : field.withType(leaves(field.type(), counterpart.field(place).type(), change)));
      }
      return new StructType(fields);
    }
    return change.apply(own, other);
  }

  /** The files with their columns as a query is to get them. */
  public FileRows.Reading reading() {
    if (!hasPlaces()) {
      return files;
    }
    List<Field> given = new ArrayList<>(files.schema().fields());
    List<Field> read = new ArrayList<>(given);
    Map<Integer, Meant> meant = new HashMap<>();
    places.forEach(
        (position, stored) -> {
          Field own = given.get(position);
          DataType type =
              isStated(own, options) ? own.type() : fold(own.type(), stored, this::leaf);
          DataType text = leaves(own.type(), type, (was, now) -> was.equals(now) ? was : STRING);
          given.set(position, own.withType(type));
          read.set(position, own.withType(text));
          DataType cast =
              leaves(
                  text,
                  fold(text, stored, Retyping::meant),
                  (was, now) -> was == STRING && now != BINARY && now != VOID ? now : was);
          meant.put(
              position,
              new Meant(cast, certain.contains(position) && Set.copyOf(stored).size() == 1));
        });
    StructType schema = new StructType(given);
    FileRows.Reading text = requireNonNull(files.retyped()).as(new StructType(read), meant);
    return new FileRows.Reading(
        schema,
        wanted ->
            text.rows()
                .apply(wanted)
                .map(
                    schema,
                    rows -> new Columns(rows.size(), i -> convert(rows.get(i), schema.field(i)))),
        files.retyped());
  }

  private static boolean isStated(Field column, FileOptions options) {
    return options.text("schema") != null
        || ColumnNames.position(options.columns("schemaHints"), column.name()) >= 0;
  }

  private static DataType fold(
      DataType own, List<DataType> others, BinaryOperator<DataType> change) {
    return others.stream().reduce(own, (type, other) -> leaves(type, other, change));
  }

  private static Vector convert(Vector text, Field to) {
    DataType type = to.type();
    if (text.type().equals(type)) {
      return text;
    } else if (text instanceof ListVector list && type instanceof ArrayType array) {
      Vector elements = convert(list.elements(), to.withType(array.element()));
      return new ListVector(type, list.size(), list.offsets(), elements, list.nulls());
    } else if (text instanceof StructVector whole && type instanceof StructType struct) {
      List<Vector> fields =
          IntStream.range(0, struct.size())
              .mapToObj(i -> convert(whole.field(i), struct.field(i)))
              .toList();
      return new StructVector(struct, whole.size(), fields, whole.nulls());
    }
    return type == VOID ? nulls(text, to.name()) : numbers(text, type);
  }

  private static Vector nulls(Vector text, String column) {
    for (int row = 0; row < text.size(); row++) {
      if (!text.isNull(row)) {
        throw new SchemaMismatchException(
            "Column `%s` is nested in the table, but the files have text or values of several kinds for it, such as %s. Correct them, or give its type in the option schemaHints."
                .formatted(column, Values.abbreviate(text.getString(row))));
      }
    }
    return Vectors.nulls(VOID, text.size());
  }

  private static Vector numbers(Vector text, DataType type) {
    Object[] plain = new Object[text.size()];
    for (int row = 0; row < plain.length; row++) {
      String value = text.isNull(row) ? "" : text.getString(row);
      plain[row] = value.isBlank() ? null : value;
    }
    DataType decimal = type == LONG ? roomy(type) : type;
    return cast(cast(Vectors.of(STRING, plain), decimal), type);
  }

  private static Vector cast(Vector values, DataType to) {
    return requireNonNull(Casts.converter(values.type(), to)).apply(values);
  }
}
