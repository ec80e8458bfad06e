package dev.silt.internal.ingest;

import dev.silt.internal.ingest.FileRows.Fit;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.read.Source;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Workers;
import dev.silt.log.SiltConfig;
import dev.silt.storage.Storage;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * CSV or JSON files as rows.
 *
 * @param neighbours other files of the same source, which may settle how a value is to be read
 */
record TextRows(
    Storage storage,
    List<ParquetFiles.Found> files,
    List<ParquetFiles.Found> neighbours,
    FileOptions options,
    boolean json,
    SiltConfig config) {
  FileRows.Splits read(StructType known, Fit fit) {
    Workers workers = config.workers().orRemote(storage.isRemote());
    Cells cells = new Cells(options);
    List<Piece> pieces =
        workers
            .map(files, file -> Piece.of(new TextFile(storage, file, options), json, known.names()))
            .stream()
            .flatMap(List::stream)
            .toList();
    String rescue = options.text("rescuedDataColumn");
    boolean strict = fit == Fit.REFUSE && json && rescue == null && options.text("mode") == null;
    boolean loads = fit == Fit.LOAD || fit == Fit.LOAD_KNOWN || fit == Fit.REFUSE;
    StructType columns =
        strict || fit.isOnlyKnown()
            ? (StructType) Types.plain(known)
            : new Discovery(
                    cells,
                    json,
                    known,
                    options
                        .flag("inferSchema", "inferColumnTypes")
                        .orElse(fit == Fit.INFER || fit == Fit.LOAD || json),
                    name -> fit == Fit.LOAD && !options.isParsedByQuery(name),
                    fit == Fit.REFUSE)
                .columns(pieces, options, workers);
    StructType schema =
        rescue == null || columns.indexOf(rescue) >= 0
            ? columns
            : columns.plus(new Field(rescue, Primitive.STRING));
    return splits(
        pieces, schema, strict, own -> new Witnesses(cells, own, loads, pieces, neighbours(known)));
  }

  private FileRows.Splits splits(
      List<Piece> pieces,
      StructType schema,
      boolean strict,
      Function<StructType, Witnesses> witnessing) {
    Witnesses witnesses = witnessing.apply(schema);
    return new FileRows.Splits(
        pieces.stream().map(piece -> piece.text().found()).toList(),
        wanted ->
            new Source(
                schema,
                pieces.stream()
                    .map(
                        piece ->
                            new Source.Split(
                                piece.text().bytes(),
                                storage.isRemote(),
                                () ->
                                    new RecordCursor(
                                        piece, schema, wanted, witnesses, strict, config)))
                    .toList()),
        other -> splits(pieces, other, strict, witnessing));
  }

  /** The newest first. What is found in them is no news of this read. */
  private List<Piece> neighbours(StructType known) {
    FileOptions quiet = options.onTrial();
    List<String> names = known.names();
    return neighbours.stream()
        .sorted(Comparator.comparingLong(file -> -file.entry().modified()))
        .map(file -> Piece.whole(new TextFile(storage, file, quiet), json, names))
        .toList();
  }
}
