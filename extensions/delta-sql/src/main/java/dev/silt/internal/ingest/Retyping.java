package dev.silt.internal.ingest;

import static dev.silt.types.Primitive.BINARY;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.STRING;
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
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/**
 * Reads the columns of text files for the table's columns that will store them, wherever the
 * inferred type would change a value on its way: {@code 1.10} must not reach a STRING as {@code
 * 1.1}.
 *
 * @param exact whether a number gets the very type of its column, and not one with room to spare
 */
public record Retyping(FileOptions options, boolean exact) {
  private static final int DOUBLE_DIGITS = 15;
  private static final int SPARE_SCALE = 18;

  /** A column as a query is to get it, if it is bound for {@code stored}. Hinted types stay. */
  public Field column(Field inferred, DataType stored) {
    return column(inferred, stored, this::leaf);
  }

  /** The same for a reader that converts nothing: only what is bound for a STRING changes. */
  public Field text(Field inferred, DataType stored) {
    return column(inferred, stored, (own, other) -> other == STRING ? STRING : own);
  }

  private Field column(Field inferred, DataType stored, BinaryOperator<DataType> change) {
    return inferred.equals(FileRows.METADATA)
            || ColumnNames.position(options.columns("schemaHints"), inferred.name()) >= 0
        ? inferred
        : inferred.withType(leaves(inferred.type(), stored, change));
  }

  /** Whether no option says what is to become of values that fit no column. */
  public boolean rescuesUnasked() {
    return options.text("rescuedDataColumn", "mode") == null;
  }

  private DataType leaf(DataType inferred, DataType stored) {
    if (stored == STRING || stored == BINARY) {
      return STRING;
    } else if (inferred == STRING && stored.isNested()) {
      // A column that has only nulls is inferred as text.
      return VOID;
    } else if (inferred == DOUBLE && outdoesDouble(stored)) {
      return exact ? stored : roomy(stored);
    }
    return inferred;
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

  /** The same files for columns that they fill in their order. */
  FileRows.Reading inOrder(FileRows.Reading files, StructType stored) {
    List<Field> columns = new ArrayList<>(files.schema().fields());
    for (int i = 0; files.retyped() != null && i < Math.min(columns.size(), stored.size()); i++) {
      columns.set(i, column(columns.get(i), stored.field(i).type()));
    }
    return apply(files, new StructType(columns));
  }

  /** The same files with the columns in the types that {@link #column} has given them. */
  public FileRows.Reading apply(FileRows.Reading files, StructType schema) {
    if (schema.equals(files.schema())) {
      return files;
    }
    FileRows.Reading text =
        requireNonNull(files.retyped())
            .apply(
                (StructType)
                    leaves(files.schema(), schema, (was, now) -> was.equals(now) ? was : STRING));
    Cells cells = new Cells(options);
    return new FileRows.Reading(
        schema,
        wanted ->
            text.rows()
                .apply(wanted)
                .map(
                    schema,
                    rows ->
                        new Columns(
                            rows.size(), i -> convert(rows.get(i), schema.field(i), cells))),
        files.retyped());
  }

  private static Vector convert(Vector text, Field to, Cells cells) {
    DataType type = to.type();
    if (text.type().equals(type)) {
      return text;
    } else if (text instanceof ListVector list && type instanceof ArrayType array) {
      Vector elements = convert(list.elements(), to.withType(array.element()), cells);
      return new ListVector(type, list.size(), list.offsets(), elements, list.nulls());
    } else if (text instanceof StructVector whole && type instanceof StructType struct) {
      List<Vector> fields =
          IntStream.range(0, struct.size())
              .mapToObj(i -> convert(whole.field(i), struct.field(i), cells))
              .toList();
      return new StructVector(struct, whole.size(), fields, whole.nulls());
    }
    return type == VOID ? nulls(text, to.name()) : numbers(text, type, cells);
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

  private static Vector numbers(Vector text, DataType type, Cells cells) {
    Object[] plain = new Object[text.size()];
    for (int row = 0; row < plain.length; row++) {
      String value = text.isNull(row) ? "" : text.getString(row);
      if (!value.isBlank()) {
        plain[row] =
            cells.decimals() == null ? value : Objects.toString(cells.convert(value, type), null);
      }
    }
    DataType decimal = type == LONG ? roomy(type) : type;
    return cast(cast(Vectors.of(STRING, plain), decimal), type);
  }

  private static Vector cast(Vector values, DataType to) {
    return requireNonNull(Casts.converter(values.type(), to)).apply(values);
  }
}
