package dev.silt.internal.ingest;

import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.expr.Assignments;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Names;
import dev.silt.internal.util.Workers;
import dev.silt.log.SiltConfig;
import dev.silt.storage.Locations;
import dev.silt.storage.Storage;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.types.Types;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Files of one format as rows. Their schema is found from all their records, so no later value can
 * fail to fit it.
 */
public final class FileRows {
  private static final Pattern ENDING =
      Pattern.compile("(?i).*\\.(csv|tsv|json|jsonl|ndjson|parquet)(\\.gz)?");

  private final Storage storage;
  private final List<ParquetFiles.Found> files;
  private final FileOptions options;
  private final SiltConfig config;
  private final Cells cells;
  private final String format;

  /** There must be a file at least. */
  public FileRows(
      Storage storage, List<ParquetFiles.Found> files, FileOptions options, SiltConfig config) {
    this.storage = storage;
    this.files = files;
    this.options = options;
    this.config = config;
    cells = new Cells(options);
    format =
        Names.lower(
            Objects.requireNonNullElseGet(options.text("format"), () -> formatByEnding(files)));
    if (!format.matches("csv|json|parquet")) {
      throw Names.unknown("file format", format, List.of("csv", "json", "parquet"));
    }
  }

  private static String formatByEnding(List<ParquetFiles.Found> files) {
    Map<String, String> examples = new TreeMap<>();
    for (ParquetFiles.Found file : files) {
      Matcher name = ENDING.matcher(file.path());
      examples.putIfAbsent(
          name.matches()
              ? Names.lower(name.group(1)).replace("tsv", "csv").replaceAll(".*json.*", "json")
              : "",
          file.path());
    }
    if (examples.size() > 1 || examples.containsKey("")) {
      throw new InvalidOperationException(
          "The format is not clear from %s. Name it, and choose the files with a pattern."
              .formatted(String.join(" and ", examples.values())));
    }
    return examples.keySet().iterator().next();
  }

  /** The rows of {@code read_files}. */
  public static Source read(String path, FileOptions options, SiltConfig config) {
    String location = Locations.normalize(path);
    List<ParquetFiles.Found> files =
        FileSearch.find(config.storage(location), location, options.text("pathGlobFilter"), true);
    StructType given = options.columns("schema");
    boolean inferred = given.size() == 0;
    FileRows rows =
        new FileRows(
            config.storage(location),
            files,
            inferred ? options.orElse("rescuedDataColumn", "_rescued_data") : options,
            config);
    return rows.source(given, inferred, true);
  }

  /**
   * The column that a name in a file stands for: in any letter case, or failing that without its
   * spaces and underscores.
   */
  static int position(StructType schema, String name) {
    int exact = schema.indexOf(name);
    return exact >= 0
        ? exact
        : IntStream.range(0, schema.size())
            .filter(i -> bare(schema.field(i).name()).equals(bare(name)))
            .findFirst()
            .orElse(-1);
  }

  private static String bare(String name) {
    return Names.lower(legal(name)).replace("_", "");
  }

  /** The name without the characters that only a table with column mapping allows. */
  private static String legal(String name) {
    return name.strip().replaceAll("[ ,;{}()\\n\\r\\t=]+(?=.)", "_").replaceAll("[,;{}()=]", "");
  }

  /**
   * Reads the files. The columns that {@code known} has get its names and types.
   *
   * @param discovers whether the columns are those of the files, rather than just the known ones
   * @param infers whether the other columns get types unless an option says otherwise
   */
  public Source source(StructType known, boolean discovers, boolean infers) {
    if (format.equals("parquet")) {
      Source stored = ParquetFiles.source(storage, files, known, config.workers());
      return discovers
          ? stored
          : stored.project(
              known, known.fields().stream().map(field -> column(stored.schema(), field)).toList());
    }
    boolean typed =
        options.flag("inferSchema", "inferColumnTypes").orElse(infers || format.equals("json"));
    StructType columns = discovers ? discover(known, typed) : known;
    String rescue = options.text("rescuedDataColumn");
    StructType schema =
        rescue == null || columns.indexOf(rescue) >= 0
            ? columns
            : columns.plus(new Field(rescue, Primitive.STRING));
    return new Source(
        schema,
        files.stream()
            .map(
                file ->
                    new Source.Split(
                        Math.max(1, file.entry().size()),
                        storage.isRemote(),
                        () -> new RecordCursor(text(file), open(file, known), schema, cells)))
            .toList());
  }

  private static Expr column(StructType stored, Field wanted) {
    int index = stored.indexOf(wanted.name());
    return index < 0
        ? Expr.Literal.of(wanted.type(), null)
        : Assignments.exact(Expr.Column.of(stored, index), wanted.type(), wanted.name());
  }

  private TextFile text(ParquetFiles.Found file) {
    return new TextFile(storage, file.path(), options);
  }

  /** Folders named {@code column=value} give columns too. */
  private Records open(ParquetFiles.Found file, StructType known) {
    try {
      Records own =
          format.equals("csv")
              ? new CsvRecords(text(file), known.names())
              : new JsonRecords(text(file));
      return file.partition().isEmpty() ? own : new FolderRecords(own, file.partition());
    } catch (IOException e) {
      throw text(file).failure(1, e);
    }
  }

  private StructType discover(StructType known, boolean typed) {
    StructType hints = options.columns("schemaHints");
    Map<String, Inference> all = new LinkedHashMap<>();
    Map<String, String> names = new HashMap<>();
    for (Map<String, Inference> own :
        (storage.isRemote() ? Workers.REMOTE : config.workers())
            .map(files, file -> survey(file, known, typed))) {
      own.forEach(
          (name, values) ->
              all.computeIfAbsent(
                      names.computeIfAbsent(bare(name), key -> name),
                      key -> new Inference(cells, format.equals("json")))
                  .add(values));
    }
    List<Field> fields = new ArrayList<>();
    all.forEach(
        (name, values) -> {
          StructType given = position(known, name) >= 0 ? known : hints;
          int position = position(given, name);
          DataType found = typed ? values.type() : Primitive.STRING;
          fields.add(
              position < 0
                  ? new Field(legal(name), found)
                  : new Field(
                      given.field(position).name(),
                      widened(Types.plain(given.field(position).type()), found)));
        });
    return new StructType(fields);
  }

  /** The given type, with the struct fields that only the files have. */
  private static DataType widened(DataType given, DataType found) {
    if (given instanceof ArrayType array && found instanceof ArrayType other) {
      return new ArrayType(widened(array.element(), other.element()));
    }
    if (!(given instanceof StructType struct && found instanceof StructType other)) {
      return given;
    }
    return new StructType(
        Stream.concat(
                struct.fields().stream()
                    .map(
                        field ->
                            other.indexOf(field.name()) < 0
                                ? field
                                : field.withType(
                                    widened(field.type(), other.field(field.name()).type()))),
                other.fields().stream().filter(field -> struct.indexOf(field.name()) < 0))
            .toList());
  }

  private Map<String, Inference> survey(ParquetFiles.Found file, StructType known, boolean typed) {
    boolean json = format.equals("json");
    Map<String, Inference> columns = new LinkedHashMap<>();
    Function<String, Inference> column =
        name -> columns.computeIfAbsent(name, key -> new Inference(cells, json));
    Records records = open(file, known);
    try (records) {
      records.header().forEach(name -> column.apply(name).add((Object) null));
      // A CSV file's header may tell all that is needed.
      boolean reads =
          json || (typed && columns.keySet().stream().anyMatch(name -> position(known, name) < 0));
      while (reads && records.next((name, value) -> column.apply(name).add(value))) {
        Workers.checkInterrupt();
      }
    } catch (IOException e) {
      throw text(file).failure(records.line(), e);
    }
    return columns;
  }
}
