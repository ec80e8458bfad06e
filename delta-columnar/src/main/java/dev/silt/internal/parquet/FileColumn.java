package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.NamedList;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * A column of a file as its values see it: the many ways to spell a list or a map are gone, and a
 * map is a list of structs.
 *
 * @param id the field id, or -1
 * @param definedAt the definition level from which a value is not NULL
 * @param slotAt the definition level from which there is a value at all, NULL or not
 * @param depth the number of lists around the column
 */
record FileColumn(
    String name,
    int id,
    Kind kind,
    int definedAt,
    int slotAt,
    int depth,
    List<FileColumn> children,
    @Nullable Leaf leaf) {
  /** The field metadata that gives a Parquet field id. Where it is set, reading matches by it. */
  static final String ID = "parquet.field.id";

  /** The field metadata that gives the name for messages, where a file has another. */
  static final String SHOWN_NAME = "silt.shownName";

  enum Kind {
    LEAF,
    STRUCT,
    VARIANT,
    LIST,
    MAP
  }

  /** A column chunk's place in each row group, and how it is stored. */
  record Leaf(int index, List<String> path, SchemaElement element) {}

  FileColumn {
    children = NamedList.of(children, FileColumn::name);
  }

  static String shownName(Field field) {
    return field.metadata().get(SHOWN_NAME) instanceof String name ? name : field.name();
  }

  Leaf asLeaf() {
    return requireNonNull(leaf);
  }

  Stream<FileColumn> leaves() {
    return leaf != null ? Stream.of(this) : children.stream().flatMap(FileColumn::leaves);
  }

  /** Finds the child that holds a field, or returns null. {@code hint} is where it usually is. */
  @Nullable FileColumn child(Field field, int hint) {
    int named =
        hint < children.size() && children.get(hint).name.equals(field.name())
            ? hint
            : ((NamedList<FileColumn>) children).find(field.name());
    if (field.metadata().get(ID) instanceof Number wanted
        && (named < 0 || children.get(named).id != wanted.intValue())) {
      return children.stream()
          .filter(child -> child.id == wanted.intValue())
          .findFirst()
          .orElse(null);
    }
    return named < 0 ? null : children.get(named);
  }

  /** The type that the column has by itself. */
  DataType type() {
    return switch (kind) {
      case LEAF -> LeafType.of(asLeaf());
      case VARIANT -> Primitive.VARIANT;
      case STRUCT -> fields();
      case LIST -> new ArrayType(children.get(0).type());
      case MAP -> {
        StructType entry = children.get(0).fields();
        yield new MapType(
            entry.field(0).type(), entry.size() > 1 ? entry.field(1).type() : Primitive.VOID);
      }
    };
  }

  StructType fields() {
    return new StructType(
        children.stream().map(child -> new Field(child.name, child.type())).toList());
  }

  /** Whether chunks of one column are valid as chunks of the other. */
  boolean storedLike(FileColumn other) {
    if (kind != other.kind
        || definedAt != other.definedAt
        || children.size() != other.children.size()) {
      return false;
    }
    if (leaf != null) {
      return LeafType.sameStorage(leaf, other.asLeaf());
    }
    return IntStream.range(0, children.size())
        .allMatch(
            i ->
                children.get(i).name.equals(other.children.get(i).name)
                    && children.get(i).storedLike(other.children.get(i)));
  }
}
