package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidValueException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.skip.MinMax;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Names;
import dev.silt.io.FileInput;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** An open Parquet file: its footer, and the structures that the footer points to. */
public final class ParquetFile implements Closeable {
  /** The field metadata that gives a Parquet field id. Where it is set, reading matches by it. */
  public static final String FIELD_ID = FileColumn.ID;

  static final int MAGIC = 0x31524150;

  private static final int ENCRYPTED_MAGIC = 0x45524150;

  private final FileInput input;
  private final FileMetaData footer;
  private final FileColumn root;
  private final LegacyCalendar calendar;
  private final long[] firstRows;

  private volatile boolean closed;

  private ParquetFile(FileInput input) {
    this.input = input;
    if (input.length() < 12) {
      throw new IllegalArgumentException("it is too short to be Parquet");
    }
    byte[] tail = bytes(input.length() - 8, 8);
    if (Bytes.getInt(tail, 4) == ENCRYPTED_MAGIC) {
      throw new UnsupportedFeatureException(
          "The file uses Parquet encryption, which is not supported. Decrypt it first.");
    }
    int length = Bytes.getInt(tail, 0);
    if (Bytes.getInt(tail, 4) != MAGIC) {
      throw new IllegalArgumentException(
          "it does not end as Parquet does, so it is truncated or of another format");
    }
    footer = parse("its footer", new FileMetaData(), input.length() - 8 - length, length);
    root = SchemaReader.read(footer.schema);
    calendar = LegacyCalendar.of(footer);
    firstRows = new long[footer.row_groups.size() + 1];
    for (int group = 0; group < footer.row_groups.size(); group++) {
      RowGroup stored = footer.row_groups.get(group);
      if (stored.num_rows < 0
          || stored.columns.stream()
              .anyMatch(chunk -> chunk.meta_data.num_values < stored.num_rows)) {
        throw new IllegalArgumentException("a row group's number of rows does not fit its columns");
      }
      firstRows[group + 1] = firstRows[group] + footer.row_groups.get(group).num_rows;
    }
  }

  /** Reads the footer. The input belongs to the result, and is closed if this fails. */
  public static ParquetFile open(FileInput input) {
    try {
      return guard(input.name(), () -> new ParquetFile(input));
    } catch (RuntimeException e) {
      Failures.closeQuietly(input);
      throw e;
    }
  }

  /**
   * Runs a decoder. Whatever malformed bytes make it throw becomes an error that names the file.
   */
  static <T> T guard(String file, Supplier<T> decoder) {
    try {
      return decoder.get();
    } catch (UnsupportedFeatureException | InvalidValueException e) {
      throw e.about(file);
    } catch (DeltaException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError e) {
      throw Failures.corrupt(
          file,
          e instanceof IllegalArgumentException && e.getMessage() != null
              ? e.getMessage()
              : "it does not decode (" + e + ")",
          e);
    }
  }

  public String name() {
    return input.name();
  }

  /** The schema as Spark would infer it. */
  public StructType schema() {
    return guard(name(), root::fields);
  }

  /** Says what keeps other Delta engines from reading the file as part of a table, if anything. */
  public Optional<String> unfitForTable() {
    for (FileColumn leaf : root.leaves().toList()) {
      String type = LeafType.foreignType(leaf.asLeaf());
      if (type != null) {
        return Optional.of(
            "its column %s is %s, which no Delta type matches"
                .formatted(Names.quote(leaf.asLeaf().path()), type));
      }
    }
    return footer.row_groups.stream()
        .flatMap(group -> group.columns.stream())
        .map(chunk -> chunk.meta_data.codec)
        .filter(codec -> !Codec.isPortable(codec))
        .findFirst()
        .map(codec -> "it is compressed with " + codec + ", which Spark cannot read");
  }

  /** Whether the file has a column, or a field inside one, with these names. */
  public boolean has(String... path) {
    return find(path) != null;
  }

  /** The type of a column, or of a field inside one, that the file {@link #has}. */
  public DataType type(String... path) {
    return guard(name(), requireNonNull(find(path))::type);
  }

  private @Nullable FileColumn find(String... path) {
    FileColumn column = root;
    for (int i = 0; i < path.length && column != null; i++) {
      column = column.child(new Field(path[i], Primitive.VOID), 0);
    }
    return column;
  }

  /**
   * What the footer tells of the whole file. Columns without trustworthy statistics are left out.
   */
  public ParquetWriter.Result summary() {
    Map<List<String>, MinMax> columns = new HashMap<>();
    root.leaves()
        .forEach(
            leaf -> {
              List<Optional<MinMax>> chunks =
                  IntStream.range(0, rowGroups()).mapToObj(group -> summary(group, leaf)).toList();
              if (chunks.stream().allMatch(Optional::isPresent)) {
                MinMax total = new MinMax();
                chunks.forEach(chunk -> total.add(chunk.orElseThrow()));
                columns.put(leaf.asLeaf().path(), total);
              }
            });
    return new ParquetWriter.Result(rows(), input.length(), columns);
  }

  Optional<MinMax> summary(int group, FileColumn leaf) {
    return guard(
        name(),
        () -> Optional.ofNullable(new ChunkStatistics(this, leaf, leaf.type()).summary(group)));
  }

  public int rowGroups() {
    return footer.row_groups.size();
  }

  /** The position of a row group's first row; for one past the last group, the number of rows. */
  public long firstRow(int group) {
    return firstRows[group];
  }

  public long rows(int group) {
    return firstRows[group + 1] - firstRows[group];
  }

  public long rows() {
    return firstRows[rowGroups()];
  }

  @Override
  public void close() {
    closed = true;
    Failures.closeQuietly(input);
  }

  boolean isClosed() {
    return closed;
  }

  FileInput input() {
    return input;
  }

  FileMetaData footer() {
    return footer;
  }

  FileColumn root() {
    return root;
  }

  LegacyCalendar calendar() {
    return calendar;
  }

  ColumnChunk chunk(int group, FileColumn leaf) {
    return footer.row_groups.get(group).columns.get(leaf.asLeaf().index());
  }

  @Nullable ColumnIndex columnIndex(ColumnChunk chunk) {
    return chunk.isSetColumn_index_offset()
        ? parse(
            "a column index",
            new ColumnIndex(),
            chunk.column_index_offset,
            chunk.column_index_length)
        : null;
  }

  @Nullable OffsetIndex offsetIndex(ColumnChunk chunk) {
    return chunk.isSetOffset_index_offset()
        ? parse(
            "an offset index",
            new OffsetIndex(),
            chunk.offset_index_offset,
            chunk.offset_index_length)
        : null;
  }

  /** Where a chunk's data pages are; none if it has no offset index. */
  List<PageLocation> pages(int group, FileColumn leaf) {
    OffsetIndex index = offsetIndex(chunk(group, leaf));
    return index == null ? List.of() : index.page_locations;
  }

  byte[] bytes(long position, int length) {
    return Failures.io("read", name(), () -> input.read(position, length));
  }

  private <T extends TBase<?, ?>> T parse(String what, T structure, long position, int length) {
    return parse(what, structure, new ByteArrayInputStream(bytes(position, length)), length);
  }

  /**
   * Fills a Thrift structure, none of whose strings or lists can be longer than its {@code
   * maxBytes}.
   */
  static <T extends TBase<?, ?>> T parse(
      String what, T structure, InputStream bytes, long maxBytes) {
    try {
      structure.read(
          new TCompactProtocol(
              new TIOStreamTransport(bytes), Math.max(maxBytes, 0), Math.max(maxBytes, 0)));
      return structure;
    } catch (TException e) {
      throw new IllegalArgumentException(what + " is malformed", e);
    }
  }
}
