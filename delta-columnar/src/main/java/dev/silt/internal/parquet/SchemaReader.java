package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNullElse;
import static org.apache.parquet.format.FieldRepetitionType.REPEATED;
import static org.apache.parquet.format.FieldRepetitionType.REQUIRED;

import dev.silt.internal.parquet.FileColumn.Kind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** Reads a footer's schema, with the format's rules for legacy lists and maps. */
final class SchemaReader {
  private static final int MAX_DEPTH = 400;

  private final Iterator<SchemaElement> elements;
  private int leaves;

  private record Node(SchemaElement element, List<Node> children, FileColumn.@Nullable Leaf leaf) {}

  private SchemaReader(List<SchemaElement> elements) {
    this.elements = elements.iterator();
  }

  static FileColumn read(List<SchemaElement> elements) {
    SchemaReader reader = new SchemaReader(elements);
    return value(
        new Node(
            new SchemaElement("root"), reader.children(reader.elements.next(), List.of()), null),
        0,
        0,
        0);
  }

  private List<Node> children(SchemaElement parent, List<String> parentPath) {
    if (parentPath.size() > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "its schema nests more than " + MAX_DEPTH + " levels deep");
    }
    List<Node> children = new ArrayList<>();
    for (int i = 0; i < parent.num_children; i++) {
      SchemaElement element = elements.next();
      List<String> path = Stream.concat(parentPath.stream(), Stream.of(element.name)).toList();
      boolean primitive = element.isSetType() && element.num_children == 0;
      children.add(
          new Node(
              element,
              children(element, path),
              primitive ? new FileColumn.Leaf(leaves++, path, element) : null));
    }
    return children;
  }

  /** A field of a group. One that repeats is a list by itself. */
  private static FileColumn field(Node node, int parentAt, int slotAt, int depth) {
    FieldRepetitionType repetition = node.element.repetition_type;
    if (repetition == REPEATED) {
      return column(
          node,
          Kind.LIST,
          parentAt,
          slotAt,
          depth,
          List.of(value(node, parentAt + 1, parentAt + 1, depth + 1)));
    }
    return value(node, repetition == REQUIRED ? parentAt : parentAt + 1, slotAt, depth);
  }

  /** A node whose repetition has been accounted for. */
  private static FileColumn value(Node node, int definedAt, int slotAt, int depth) {
    SchemaElement element = node.element;
    LogicalType logical = requireNonNullElse(element.logicalType, new LogicalType());
    boolean list = element.converted_type == ConvertedType.LIST || logical.isSetLIST();
    boolean map =
        element.converted_type == ConvertedType.MAP
            || element.converted_type == ConvertedType.MAP_KEY_VALUE
            || logical.isSetMAP();
    if (node.children.size() != 1
        || node.children.get(0).element.repetition_type != REPEATED
        || !(list || map)) {
      Kind group = logical.isSetVARIANT() ? Kind.VARIANT : Kind.STRUCT;
      return column(
          node,
          node.leaf != null ? Kind.LEAF : group,
          definedAt,
          slotAt,
          depth,
          fields(node, definedAt, slotAt, depth));
    }
    Node repeated = node.children.get(0);
    int inner = definedAt + 1;
    FileColumn child;
    if (map) {
      child =
          column(
              repeated,
              Kind.STRUCT,
              inner,
              inner,
              depth + 1,
              fields(repeated, inner, inner, depth + 1));
    } else if (repeated.children.size() != 1
        || repeated.children.get(0).element.repetition_type == REPEATED
        || repeated.element.name.equals("array")
        || repeated.element.name.equals(element.name + "_tuple")) {
      child = value(repeated, inner, inner, depth + 1);
    } else {
      child = field(repeated.children.get(0), inner, inner, depth + 1);
    }
    return column(node, map ? Kind.MAP : Kind.LIST, definedAt, slotAt, depth, List.of(child));
  }

  private static List<FileColumn> fields(Node group, int definedAt, int slotAt, int depth) {
    return group.children.stream().map(child -> field(child, definedAt, slotAt, depth)).toList();
  }

  private static FileColumn column(
      Node node, Kind kind, int definedAt, int slotAt, int depth, List<FileColumn> children) {
    return new FileColumn(
        node.element.name,
        node.element.isSetField_id() ? node.element.field_id : -1,
        kind,
        definedAt,
        slotAt,
        depth,
        children,
        kind == Kind.LEAF ? node.leaf : null);
  }
}
