package dev.silt.internal.engine;

import dev.silt.action.AddFile;
import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Padding;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.query.Input;
import dev.silt.internal.read.Source;
import dev.silt.internal.read.TableFiles;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.write.Job;
import dev.silt.log.SiltConfig;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;

/**
 * Files of a table, or of a query's state.
 *
 * @param located whether a last column, {@link #FILE}, has each row's file
 */
public record TableSlice(TableFiles files, boolean located) implements Slice {
  public static final Field FILE = new Field("__file", Primitive.STRING);

  /** Files that no log lists, in a table's folder. A column that a file lacks is NULL. */
  public static TableSlice unlisted(String table, StructType schema, List<AddFile> files) {
    return new TableSlice(
        new TableFiles(
            table,
            Long.MAX_VALUE,
            Protocol.BASIC,
            Metadata.of(schema, List.of(), Map.of(TableProperty.INDEXED_COLUMNS.key(), "0")),
            files),
        false);
  }

  @Override
  public StructType schema() {
    StructType own = Padding.plain(files.metadata().schema());
    return located ? own.plus(FILE) : own;
  }

  @Override
  public Input open(SiltConfig config) {
    StructType schema = schema();
    int width = schema.size() - (located ? 1 : 0);
    return new Input(
        schema,
        (condition, used) -> {
          TableReader reader = files.reader(config).expecting(used);
          if (!located) {
            return new Source(
                schema,
                reader.source(files.files(), files.layout().comparable(condition)).splits());
          }
          return new Source(
                  schema,
                  files.files().stream()
                      .flatMap(
                          file ->
                              reader
                                  .source(List.of(file), Predicates.TRUE)
                                  .map(
                                      schema,
                                      rows ->
                                          rows.beside(
                                              width,
                                              new Columns(
                                                  rows.size(),
                                                  column ->
                                                      Expr.Literal.of(Primitive.STRING, file.path())
                                                          .evaluate(rows))))
                                  .splits()
                                  .stream())
                      .toList())
              .filter(condition);
        });
  }

  @Override
  public List<TableSlice> parts(int tasks) {
    return files.parts(tasks).stream().map(some -> new TableSlice(some, located)).toList();
  }

  @Override
  public long bytes() {
    return Job.bytes(files.files());
  }
}
