package dev.silt.internal.engine;

import dev.silt.internal.ingest.FileOptions;
import dev.silt.internal.ingest.FileRows;
import dev.silt.internal.query.Input;
import dev.silt.internal.read.Bins;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.read.Source;
import dev.silt.log.SiltConfig;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;

/**
 * CSV, JSON or Parquet files, read as some columns.
 *
 * @param described whether a last column, {@code _metadata}, tells each row's file
 */
public record FileSlice(
    List<ParquetFiles.Found> files,
    Map<String, String> options,
    StructType columns,
    boolean described)
    implements Slice {
  @Override
  public StructType schema() {
    return described
        ? columns.plus(new Field(FileRows.METADATA.name(), FileRows.METADATA.type()))
        : columns;
  }

  @Override
  public Input open(SiltConfig config) {
    return files.isEmpty()
        ? Input.of(new Source(schema(), List.of()))
        : new Input(
            schema(),
            Input.of(
                    new FileRows(
                            config.storage(files.get(0).path()),
                            files,
                            List.of(),
                            new FileOptions(options),
                            config)
                        .reading(columns, FileRows.Fit.ONLY_KNOWN, described))
                .opener());
  }

  @Override
  public List<FileSlice> parts(int tasks) {
    return Bins.pack(files, file -> file.entry().size(), tasks).stream()
        .map(some -> new FileSlice(some, options, columns, described))
        .toList();
  }

  @Override
  public long bytes() {
    return files.stream().mapToLong(file -> file.entry().size()).sum();
  }
}
