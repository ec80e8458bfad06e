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

import dev.silt.internal.expr.Lengths;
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
import java.util.List;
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
    return new StructType(
        Syntax.parse(text, SqlParser::wholeColumns).columnDefinition().stream()
            .map(column -> lengths(column.dataType()).declare(column(column)))
            .toList());
  }

  public static DataType type(String text) {
    return type(Syntax.parse(text, SqlParser::wholeType).dataType());
  }

  static DataType type(SqlParser.DataTypeContext context) {
    if (context instanceof SqlParser.ArrayTypeContext array) {
      return new ArrayType(type(array.dataType()));
    }
    if (context instanceof SqlParser.MapTypeContext map) {
      return new MapType(type(map.dataType(0)), type(map.dataType(1)));
    }
    if (context instanceof SqlParser.StructTypeContext struct) {
      return new StructType(struct.columnDefinition().stream().map(Ddl::column).toList());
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

  /** The lengths that a type gives its text. */
  public static Lengths lengths(String type) {
    return lengths(Syntax.parse(type, SqlParser::wholeType).dataType());
  }

  private static Lengths lengths(SqlParser.DataTypeContext context) {
    if (context instanceof SqlParser.ArrayTypeContext array) {
      return Lengths.NONE.with(List.of("element"), lengths(array.dataType()));
    }
    if (context instanceof SqlParser.MapTypeContext map) {
      return Lengths.NONE
          .with(List.of("key"), lengths(map.dataType(0)))
          .with(List.of("value"), lengths(map.dataType(1)));
    }
    if (context instanceof SqlParser.StructTypeContext struct) {
      Lengths all = Lengths.NONE;
      for (SqlParser.ColumnDefinitionContext field : struct.columnDefinition()) {
        all = all.with(List.of(Syntax.identifier(field.identifier())), lengths(field.dataType()));
      }
      return all;
    }
    SqlParser.NamedTypeContext type = (SqlParser.NamedTypeContext) context;
    String name = type.IDENTIFIER().getText();
    return named(name) == STRING && !type.NUMBER().isEmpty()
        ? Lengths.text(size(type.NUMBER(0).getText()), name.equalsIgnoreCase("char"))
        : Lengths.NONE;
  }

  private static Field column(SqlParser.ColumnDefinitionContext context) {
    Field field = new Field(Syntax.identifier(context.identifier()), type(context.dataType()));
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
