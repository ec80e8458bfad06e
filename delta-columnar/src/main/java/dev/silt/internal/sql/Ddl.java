package dev.silt.internal.sql;

import static dev.silt.types.Primitive.BINARY;
import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.BYTE;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.FLOAT;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.SHORT;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static dev.silt.types.Primitive.VARIANT;
import static dev.silt.types.Primitive.VOID;

import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.expr.Padding;
import dev.silt.internal.expr.Text;
import dev.silt.internal.grammar.SqlParser;
import dev.silt.internal.util.Names;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads types and column definitions. Column options become Delta's field metadata. */
public final class Ddl {
  public static final String COMMENT = "comment";
  public static final String DEFAULT = "CURRENT_DEFAULT";
  public static final String GENERATION = "delta.generationExpression";
  public static final String IDENTITY_START = "delta.identity.start";
  public static final String IDENTITY_STEP = "delta.identity.step";
  public static final String IDENTITY_EXPLICIT = "delta.identity.allowExplicitInsert";

  private Ddl() {}

  /** Reads a list such as {@code id BIGINT NOT NULL, name STRING}. */
  public static StructType columns(String text) {
    return struct(Syntax.parse(text, SqlParser::wholeColumns).columnDefinition());
  }

  public static DataType type(String text) {
    return type(Syntax.parse(text, SqlParser::wholeType).dataType());
  }

  static DataType type(SqlParser.DataTypeContext context) {
    if (context instanceof SqlParser.ArrayTypeContext array) {
      return new ArrayType(type(array.dataType()));
    }
    if (context instanceof SqlParser.MapTypeContext map) {
      MapType type = new MapType(type(map.dataType(0)), type(map.dataType(1)));
      if (lengths(map).containsKey(List.of("key")) && hasStruct(type)) {
        throw new UnsupportedFeatureException(
            "The keys of a map of structs cannot have a length. Make them STRING.");
      }
      return type;
    }
    if (context instanceof SqlParser.StructTypeContext struct) {
      return struct(struct.columnDefinition());
    }
    SqlParser.NamedTypeContext name = (SqlParser.NamedTypeContext) context;
    DataType type = named(name.IDENTIFIER().getText());
    if (type == null) {
      throw Names.unknown(
          "type",
          name.IDENTIFIER().getText(),
          Stream.concat(Stream.of(Primitive.values()), Stream.of("DECIMAL"))
              .map(Object::toString)
              .toList());
    }
    if (type instanceof DecimalType && !name.NUMBER().isEmpty()) {
      return new DecimalType(
          size(name.NUMBER(0).getText()),
          name.NUMBER().size() > 1 ? size(name.NUMBER(1).getText()) : 0);
    }
    return type;
  }

  static @Nullable DataType named(String name) {
    return switch (Names.lower(name)) {
      case "boolean" -> BOOLEAN;
      case "tinyint", "byte" -> BYTE;
      case "smallint", "short" -> SHORT;
      case "int", "integer" -> INTEGER;
      case "bigint", "long" -> LONG;
      case "float", "real" -> FLOAT;
      case "double" -> DOUBLE;
      case "decimal", "dec", "numeric" -> new DecimalType(10, 0);
      case "string", "varchar", "char" -> STRING;
      case "binary" -> BINARY;
      case "date" -> DATE;
      case "timestamp", "timestamp_ltz" -> TIMESTAMP;
      case "timestamp_ntz" -> TIMESTAMP_NTZ;
      case "variant" -> VARIANT;
      case "void" -> VOID;
      default -> null;
    };
  }

  /** The lengths that a field declares for its text, by the names that lead to each inside it. */
  public static Map<List<String>, Integer> lengths(Field field) {
    return field.metadata().get(Padding.DECLARED_TYPE) instanceof String declared
        ? lengths(Syntax.parse(declared, SqlParser::wholeType).dataType())
        : Map.of();
  }

  private static Map<List<String>, Integer> lengths(SqlParser.DataTypeContext context) {
    Map<List<String>, Integer> lengths = new LinkedHashMap<>();
    BiConsumer<String, SqlParser.DataTypeContext> part =
        (name, type) -> lengths.putAll(below(name, lengths(type)));
    if (context instanceof SqlParser.ArrayTypeContext array) {
      part.accept("element", array.dataType());
    } else if (context instanceof SqlParser.MapTypeContext map) {
      part.accept("key", map.dataType(0));
      part.accept("value", map.dataType(1));
    } else if (context instanceof SqlParser.StructTypeContext struct) {
      struct
          .columnDefinition()
          .forEach(field -> part.accept(Syntax.identifier(field.identifier()), field.dataType()));
    } else if (context instanceof SqlParser.NamedTypeContext name
        && named(name.IDENTIFIER().getText()) == STRING
        && !name.NUMBER().isEmpty()) {
      lengths.put(List.of(), size(name.NUMBER(0).getText()));
    }
    return lengths;
  }

  /** The lengths of a part, by the names that lead to them from its parent. */
  public static Map<List<String>, Integer> below(String name, Map<List<String>, Integer> part) {
    Map<List<String>, Integer> lengths = new LinkedHashMap<>();
    part.forEach(
        (path, length) ->
            lengths.put(Stream.concat(Stream.of(name), path.stream()).toList(), length));
    return lengths;
  }

  private static boolean hasStruct(DataType type) {
    return type instanceof MapType map
        ? hasStruct(map.key()) || hasStruct(map.value())
        : type instanceof ArrayType array ? hasStruct(array.element()) : type instanceof StructType;
  }

  private static StructType struct(List<SqlParser.ColumnDefinitionContext> columns) {
    return new StructType(columns.stream().map(Ddl::column).toList());
  }

  private static Field column(SqlParser.ColumnDefinitionContext context) {
    Field field = new Field(Syntax.identifier(context.identifier()), type(context.dataType()));
    // A struct's fields carry their own, which then survive its changes.
    if (!hasStruct(field.type()) && !lengths(context.dataType()).isEmpty()) {
      field = field.withMetadata(Padding.DECLARED_TYPE, Names.lower(context.dataType().getText()));
    }
    for (SqlParser.ColumnOptionContext option : context.columnOption()) {
      if (option instanceof SqlParser.CommentContext comment) {
        field = field.withMetadata(COMMENT, Syntax.string(comment.STRING().getText()));
      } else if (option instanceof SqlParser.DefaultValueContext value) {
        field = field.withMetadata(DEFAULT, Syntax.source(value.expression()));
      } else if (option instanceof SqlParser.GeneratedContext generated) {
        field = field.withMetadata(GENERATION, Syntax.source(generated.expression()));
      } else if (option instanceof SqlParser.IdentityContext identity) {
        field =
            field
                .withMetadata(
                    IDENTITY_START, identity.first == null ? 1L : whole(identity.first.getText()))
                .withMetadata(
                    IDENTITY_STEP, identity.step == null ? 1L : whole(identity.step.getText()))
                .withMetadata(IDENTITY_EXPLICIT, identity.ALWAYS() == null);
      } else {
        field = field.withNullable(false);
      }
    }
    return field;
  }

  private static int size(String text) {
    return (int) Math.min(whole(text), Integer.MAX_VALUE);
  }

  private static long whole(String text) {
    return (Long) Text.parse(text, LONG);
  }
}
