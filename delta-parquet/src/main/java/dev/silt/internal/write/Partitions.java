package dev.silt.internal.write;

import dev.silt.action.AddFile;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.NestedFunctions;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.PartitionValues;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.Arrays;
import java.util.List;

/** Conditions that choose partitions. */
public final class Partitions {
  private Partitions() {}

  /** True for the rows that share a partition with one of the files. */
  public static Expr of(Layout layout, List<AddFile> files) {
    int[] columns = layout.partitionColumns();
    if (columns.length == 0) {
      return files.isEmpty() ? Predicates.or(List.of()) : Predicates.TRUE;
    }
    Expr partition =
        NestedFunctions.struct(
            layout.metadata().partitionColumns(),
            Arrays.stream(columns)
                .<Expr>mapToObj(column -> Expr.Column.of(layout.schema(), column))
                .toList());
    List<Vector> values =
        layout.physicalSchema().select(columns).fields().stream()
            .map(
                field ->
                    Vectors.concat(
                        field.type(),
                        files.stream()
                            .map(file -> PartitionValues.of(file.partitionValues(), field))
                            .toList()))
            .toList();
    return Predicates.in(partition, new StructVector(partition.type(), files.size(), values, null));
  }
}
