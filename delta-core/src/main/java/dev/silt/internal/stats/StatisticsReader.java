package dev.silt.internal.stats;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.silt.errors.InvalidValueException;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Text;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.StatisticsColumns;
import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Json;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.BytesVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads chosen columns from the JSON statistics of many files. What does not parse is unknown. */
public final class StatisticsReader {
  private final StructType type;
  private final Node root;
  private final List<Node> leaves = new ArrayList<>();

  private static final class Node {
    private final DataType type;
    private final Map<String, Node> children = new LinkedHashMap<>();
    private final Map<String, Node> synonyms = new HashMap<>();
    private @Nullable String text;

    /** Whether the value is in {@link #number}, which spares the many counts and ids a text. */
    private boolean isNumber;

    private long number;

    Node(DataType type) {
      this.type = type;
    }
  }

  /** Prepares to read the given {@link Exprs#path}s. A reader is not thread-safe. */
  public StatisticsReader(Layout layout, List<List<Integer>> columns) {
    StructType bounds = StructType.of();
    StructType nulls = StructType.of();
    for (List<Integer> column : columns) {
      List<Field> fields = Exprs.fields(layout.physicalSchema(), column);
      DataType leaf = fields.get(fields.size() - 1).type();
      bounds = StatisticsColumns.hasBounds(leaf) ? with(bounds, fields, leaf) : bounds;
      nulls = with(nulls, fields, Primitive.LONG);
    }
    type =
        new StructType(
            Stream.of(
                    new Field(StatisticsWriter.ROWS, Primitive.LONG),
                    new Field(StatisticsWriter.MIN, bounds),
                    new Field(StatisticsWriter.MAX, bounds),
                    new Field(StatisticsWriter.NULLS, nulls),
                    new Field(StatisticsWriter.TIGHT, Primitive.BOOLEAN))
                .filter(field -> !field.type().equals(StructType.of()))
                .toList());
    root = node(type);
    root.children.forEach(
        (name, node) -> root.synonyms.put(name + StatisticsWriter.INCOMPLETE, node));
  }

  /** The type of the result, which is that of a checkpoint's {@code stats_parsed}. */
  public StructType type() {
    return type;
  }

  private static StructType with(StructType struct, List<Field> path, DataType leaf) {
    List<Field> fields = new ArrayList<>(struct.fields());
    String name = path.get(0).name();
    // Paths come in schema order, so a struct that is already there is the last field.
    StructType inner =
        !fields.isEmpty() && fields.get(fields.size() - 1).name().equals(name)
            ? (StructType) fields.remove(fields.size() - 1).type()
            : StructType.of();
    fields.add(
        new Field(name, path.size() == 1 ? leaf : with(inner, path.subList(1, path.size()), leaf)));
    return new StructType(fields);
  }

  private Node node(DataType nodeType) {
    Node node = new Node(nodeType);
    if (nodeType instanceof StructType struct) {
      struct.fields().forEach(field -> node.children.put(field.name(), node(field.type())));
    } else {
      leaves.add(node);
    }
    return node;
  }

  public StructVector read(BytesVector json) {
    List<VectorBuilder> builders =
        leaves.stream().map(leaf -> VectorBuilder.of(leaf.type, json.size())).toList();
    Texts texts = new Texts(json);
    for (int file = 0; file < json.size(); file++) {
      boolean valid = !json.isNull(file) && texts.parse(file);
      for (int i = 0; i < leaves.size(); i++) {
        Node leaf = leaves.get(i);
        if (valid && leaf.isNumber) {
          builders.get(i).addLong(leaf.number);
        } else {
          add(builders.get(i), valid ? leaf.text : null, leaf.type);
        }
        leaf.isNumber = false;
        leaf.text = null;
      }
    }
    return (StructVector) build(root, builders.iterator(), json.size()).with(type, json.nulls());
  }

  /** The files' texts end to end, for one parser: making one costs half as much as using it. */
  private final class Texts {
    private final ByteSink bytes = new ByteSink();
    private final int[] starts;
    private @Nullable JsonParser parser;
    private int origin;

    Texts(BytesVector json) {
      starts = new int[json.size() + 1];
      for (int file = 0; file < json.size(); file++) {
        if (!json.isNull(file)) {
          bytes.write(json.data(), json.start(file), json.length(file));
        }
        starts[file + 1] = bytes.size();
      }
    }

    /** Takes the files in their order. After a text that is not just one object, it starts anew. */
    boolean parse(int file) {
      JsonParser json = parser;
      parser = null;
      try {
        if (json == null) {
          origin = starts[file];
          json = Json.FACTORY.createParser(bytes.array(), origin, bytes.size() - origin);
        }
        boolean object = json.nextToken() == JsonToken.START_OBJECT;
        StatisticsReader.parse(json, root);
        long end = origin + json.currentLocation().getByteOffset();
        parser = object && end == starts[file + 1] ? json : null;
        return object && end > starts[file] && end <= starts[file + 1];
      } catch (IOException e) {
        return false;
      }
    }
  }

  private static void parse(JsonParser parser, @Nullable Node node) throws IOException {
    JsonToken token = parser.currentToken();
    if (node != null && token == JsonToken.START_OBJECT) {
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        Node child = node.children.get(name);
        parse(parser, child != null ? child : node.synonyms.get(name));
      }
    } else if (node != null && node.type == Primitive.LONG && token == JsonToken.VALUE_NUMBER_INT) {
      node.number = parser.getLongValue();
      node.isNumber = true;
    } else if (node != null
        && token != null
        && token.isScalarValue()
        && token != JsonToken.VALUE_NULL) {
      node.text = parser.getText();
    } else {
      parser.skipChildren();
    }
  }

  private static void add(VectorBuilder builder, @Nullable String text, DataType type) {
    try {
      builder.add(text == null ? null : Text.parseOrNull(text, type));
    } catch (InvalidValueException e) {
      builder.addNull();
    }
  }

  private static Vector build(Node node, Iterator<VectorBuilder> builders, int size) {
    if (!(node.type instanceof StructType)) {
      return builders.next().build();
    }
    List<Vector> fields = new ArrayList<>();
    node.children.values().forEach(child -> fields.add(build(child, builders, size)));
    return new StructVector(node.type, size, fields, null);
  }
}
