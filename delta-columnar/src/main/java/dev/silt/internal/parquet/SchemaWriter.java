package dev.silt.internal.parquet;

import static org.apache.parquet.format.FieldRepetitionType.OPTIONAL;
import static org.apache.parquet.format.FieldRepetitionType.REPEATED;
import static org.apache.parquet.format.FieldRepetitionType.REQUIRED;

import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.util.Selections;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.StructVector;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.VariantType;

/**
 * Lays a schema out as Spark does, so that column chunks can be copied between our files and its.
 */
final class SchemaWriter {
  private final List<SchemaElement> elements = new ArrayList<>();

  private SchemaWriter() {}

  static List<SchemaElement> write(StructType schema) {
    SchemaWriter writer = new SchemaWriter();
    SchemaElement root = new SchemaElement("schema");
    writer.elements.add(root);
    writer.fields(root, schema, OPTIONAL);
    return writer.elements;
  }

  /** The positions of the fields that are stored: the Delta protocol leaves VOID out. */
  static int[] stored(StructType struct) {
    return Selections.where(struct.size(), i -> struct.field(i).type() != Primitive.VOID);
  }

  private void fields(SchemaElement group, StructType struct, FieldRepetitionType repetition) {
    int[] stored = stored(struct);
    if (stored.length == 0) {
      throw onlyNulls(group.name);
    }
    group.setNum_children(stored.length);
    for (int index : stored) {
      Field field = struct.field(index);
      SchemaElement element = add(field.name(), field.type(), repetition);
      if (field.metadata().get(FileColumn.ID) instanceof Number id) {
        element.setField_id(id.intValue());
      }
    }
  }

  private SchemaElement add(String name, DataType type, FieldRepetitionType repetition) {
    SchemaElement element = new SchemaElement(name).setRepetition_type(repetition);
    elements.add(element);
    if (type instanceof StructType struct) {
      fields(element, struct, OPTIONAL);
    } else if (type == Primitive.VARIANT) {
      element.setLogicalType(
          LogicalType.VARIANT(new VariantType().setSpecification_version((byte) 1)));
      fields(element, StructVector.VARIANT_FIELDS, REQUIRED);
    } else if (type instanceof ArrayType array) {
      element
          .setNum_children(1)
          .setConverted_type(ConvertedType.LIST)
          .setLogicalType(LogicalType.LIST(new ListType()));
      elements.add(new SchemaElement("list").setRepetition_type(REPEATED).setNum_children(1));
      add("element", array.element(), OPTIONAL);
    } else if (type instanceof MapType map) {
      element
          .setNum_children(1)
          .setConverted_type(ConvertedType.MAP)
          .setLogicalType(LogicalType.MAP(new org.apache.parquet.format.MapType()));
      elements.add(new SchemaElement("key_value").setRepetition_type(REPEATED).setNum_children(2));
      add("key", map.key(), REQUIRED);
      add("value", map.value(), OPTIONAL);
    } else if (type instanceof DecimalType decimal) {
      decimal(element, decimal);
    } else {
      primitive(element, (Primitive) type);
    }
    return element;
  }

  private static void decimal(SchemaElement element, DecimalType type) {
    element
        .setConverted_type(ConvertedType.DECIMAL)
        .setPrecision(type.precision())
        .setScale(type.scale())
        .setLogicalType(
            LogicalType.DECIMAL(
                new org.apache.parquet.format.DecimalType(type.scale(), type.precision())));
    if (type.isCompact()) {
      element.setType(type.precision() <= 9 ? Type.INT32 : Type.INT64);
    } else {
      element
          .setType(Type.FIXED_LEN_BYTE_ARRAY)
          .setType_length(BigInteger.TEN.pow(type.precision()).bitLength() / 8 + 1);
    }
  }

  private static void primitive(SchemaElement element, Primitive type) {
    switch (type) {
      case BOOLEAN -> element.setType(Type.BOOLEAN);
      case BYTE ->
          element
              .setType(Type.INT32)
              .setConverted_type(ConvertedType.INT_8)
              .setLogicalType(LogicalType.INTEGER(new IntType((byte) 8, true)));
      case SHORT ->
          element
              .setType(Type.INT32)
              .setConverted_type(ConvertedType.INT_16)
              .setLogicalType(LogicalType.INTEGER(new IntType((byte) 16, true)));
      case INTEGER -> element.setType(Type.INT32);
      case LONG -> element.setType(Type.INT64);
      case FLOAT -> element.setType(Type.FLOAT);
      case DOUBLE -> element.setType(Type.DOUBLE);
      case STRING ->
          element
              .setType(Type.BYTE_ARRAY)
              .setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case BINARY -> element.setType(Type.BYTE_ARRAY);
      case DATE ->
          element
              .setType(Type.INT32)
              .setConverted_type(ConvertedType.DATE)
              .setLogicalType(LogicalType.DATE(new DateType()));
      case TIMESTAMP, TIMESTAMP_NTZ ->
          element
              .setType(Type.INT64)
              .setConverted_type(ConvertedType.TIMESTAMP_MICROS)
              .setLogicalType(
                  LogicalType.TIMESTAMP(
                      new TimestampType(
                          type == Primitive.TIMESTAMP, TimeUnit.MICROS(new MicroSeconds()))));
      default -> throw onlyNulls(element.name);
    }
  }

  private static SchemaMismatchException onlyNulls(String name) {
    return new SchemaMismatchException(
        "`%s` holds only the type VOID, which Parquet cannot store. Give it a real type."
            .formatted(name));
  }
}
