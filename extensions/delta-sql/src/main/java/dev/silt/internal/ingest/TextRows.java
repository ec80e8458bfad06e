package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.ingest.FileRows.Fit;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.read.Source;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Workers;
import dev.silt.log.SiltConfig;
import dev.silt.storage.Storage;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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
    Cells cells = new Cells(options);
    List<String> names = names(known);
    List<Piece> cut =
        workers()
            .map(files, file -> Piece.of(new TextFile(storage, file, options, config), json, names))
            .stream()
            .flatMap(List::stream)
            .toList();
    String rescue = options.text("rescuedDataColumn");
    boolean strict = fit == Fit.REFUSE && json && rescue == null && options.text("mode") == null;
    Shape shape =
        shape(cut, known, fit, strict || fit.isOnlyKnown() ? null : discovery(cells, known, fit));
    StructType schema =
        rescue == null || shape.columns.indexOf(rescue) >= 0
            ? shape.columns
            : shape.columns.plus(new Field(rescue, Primitive.STRING));
    boolean loads = fit == Fit.LOAD || fit == Fit.LOAD_KNOWN || fit == Fit.REFUSE;
    return splits(
        shape,
        new Witnesses(cells, schema, Map.of(), loads, shape.pieces, neighbours(names)),
        strict);
  }

  private FileRows.Splits splits(Shape shape, Witnesses witnesses, boolean strict) {
    StructType schema = witnesses.schema();
    return new FileRows.Splits(
        shape.pieces.stream().map(piece -> piece.text().found()).toList(),
        wanted ->
            new Source(
                schema,
                shape.pieces.stream()
                    .map(
                        piece ->
                            new Source.Split(
                                piece.text().bytes(),
                                storage.isRemote(),
                                () ->
                                    new RecordCursor(
                                        piece, wanted, witnesses, strict, shape.guess)))
                    .toList()),
        (other, stored) -> splits(shape, witnesses.retyped(other, stored), strict));
  }

  /** The columns that a CSV file's header is expected to have. */
  private List<String> names(StructType known) {
    return known.size() > 0
            || json
            || files.size() + neighbours.size() < 2
            || options.text("header", "skipRows") != null
        ? known.names()
        : CommonHeader.of(quietly(files), () -> quietly(neighbours), workers());
  }

  /** What is found in them is no news of this read. */
  private List<TextFile> quietly(List<ParquetFiles.Found> some) {
    FileOptions quiet = options.onTrial();
    return some.stream().map(file -> new TextFile(storage, file, quiet, config)).toList();
  }

  private Workers workers() {
    return config.workers().orRemote(storage.isRemote());
  }

  private Discovery discovery(Cells cells, StructType known, Fit fit) {
    return new Discovery(
        cells,
        json,
        known,
        options.columns("schemaHints"),
        options
            .flag("inferSchema", "inferColumnTypes")
            .orElse(fit == Fit.INFER || fit == Fit.LOAD || json),
        name -> fit == Fit.LOAD && !options.isParsedByQuery(name),
        fit == Fit.REFUSE);
  }

  /** The pieces to read, their columns, and the guess that those are, if they are one. */
  private record Shape(List<Piece> pieces, StructType columns, @Nullable TypeGuess guess) {}

  /** With no {@code discovery}, the columns are the known ones. */
  private Shape shape(List<Piece> cut, StructType known, Fit fit, @Nullable Discovery discovery) {
    Guesses guesses = options.guesses();
    Function<List<Piece>, StructType> columns =
        pieces ->
            discovery == null
                ? (StructType) Types.plain(known)
                : discovery.columns(
                    workers().map(pieces, piece -> discovery.survey(piece, Long.MAX_VALUE)),
                    options.findings());
    if (guesses == null) {
      return proven(cut, columns);
    } else if (discovery != null && fit == Fit.LOAD && TypeGuess.pays(cut)) {
      Lazy<TypeGuess> guess = new Lazy<>(() -> new TypeGuess(discovery, cut, workers()));
      // To survey a piece to its end proves its cut too.
      guesses.add(() -> guess.peek() != null && guess.get().holds(options.findings()));
      return new Shape(cut, guess.get().columns, guess.get());
    }
    guesses.add(() -> Piece.proven(cut, workers()).equals(cut));
    return new Shape(cut, columns.apply(cut), null);
  }

  /** The search for the columns comes first, since it mostly proves the cuts on its way. */
  private Shape proven(List<Piece> cut, Function<List<Piece>, StructType> columns) {
    StructType found;
    try {
      found = columns.apply(cut);
    } catch (InvalidValueException | SchemaMismatchException e) {
      List<Piece> proven = Piece.proven(cut, workers());
      if (proven.equals(cut)) {
        throw e;
      }
      return new Shape(proven, columns.apply(proven), null);
    }
    return new Shape(Piece.proven(cut, workers()), found, null);
  }

  /** The newest first. */
  private List<Piece> neighbours(List<String> names) {
    return quietly(neighbours).stream()
        .sorted(Comparator.comparingLong(file -> -file.found().entry().modified()))
        .map(file -> Piece.whole(file, json, names))
        .toList();
  }
}
