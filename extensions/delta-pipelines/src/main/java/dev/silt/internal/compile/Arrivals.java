package dev.silt.internal.compile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Text;
import dev.silt.internal.ingest.FileEnds;
import dev.silt.internal.ingest.FileOptions;
import dev.silt.internal.ingest.FileRows;
import dev.silt.internal.ingest.FileSearch;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.query.FileCall;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.schema.SchemaMerge;
import dev.silt.internal.state.Bookmark;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.types.Types;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Names;
import dev.silt.log.SiltConfig;
import dev.silt.storage.Storage;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The files that a {@code read_files} has not read yet, oldest first, and their columns.
 *
 * @param options those that the parsers take
 * @param found what each new file is like, by its path below the folder; those that are not among
 *     {@code files} count as read without being so
 */
record Arrivals(
    List<ParquetFiles.Found> files,
    Map<String, String> options,
    StructType columns,
    Map<String, Bookmark.Seen> found,
    boolean overwrites,
    long maxFiles,
    long maxBytes) {
  private static final String RESCUE = "rescuedDataColumn";

  Bookmark.Seen seen(ParquetFiles.Found file) {
    return requireNonNull(found.get(file.relativePath()));
  }

  /** Whether a batch has taken one of the files since they were found. */
  boolean isAmong(ParquetFiles.Found file, Map<String, Bookmark.Seen> read) {
    Bookmark.Seen taken = read.get(file.relativePath());
    return taken != null && (!overwrites || taken.equals(seen(file)));
  }

  Map<String, Bookmark.Seen> passedOver() {
    return files.isEmpty() ? found : Map.of();
  }

  /** What the columns of files that are no stream depend on, besides the files. */
  static String id(FileCall call) {
    return Compiler.digest(call.options().toString());
  }

  /** Without {@code streams}, all files are new. */
  static Arrivals find(
      FileCall call, boolean streams, Bookmark.@Nullable Position before, SiltConfig config) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(call.options());
    // The schema is kept with the table's progress.
    options.remove("schemaLocation");
    boolean existing = flag(options.remove("includeExistingFiles"), true);
    boolean overwrites = flag(options.remove("allowOverwrites"), false) || !streams;
    long maxFiles = limit(options.remove("maxFilesPerTrigger"));
    long maxBytes = limit(options.remove("maxBytesPerTrigger"));
    String evolution = options.remove("schemaEvolutionMode");
    StructType given = new FileOptions(options).columns("schema");
    String mode =
        Names.lower(requireNonNullElse(evolution, given.size() == 0 ? "addNewColumns" : "none"));
    if (!mode.matches("addnewcolumns|rescue|failonnewcolumns|none")) {
      throw Names.unknown(
          "schemaEvolutionMode",
          mode,
          List.of("addNewColumns", "rescue", "failOnNewColumns", "none"));
    }

    String location = Locations.normalize(call.path());
    Storage storage = config.storage(location);
    Map<String, Bookmark.Seen> read = before == null ? Map.of() : before.files();
    List<ParquetFiles.Found> all =
        FileSearch.find(storage, location, new FileOptions(options), !streams).stream()
            // An empty file may still be on its way.
            .filter(file -> file.entry().size() > 0)
            .sorted(
                Comparator.comparingLong((ParquetFiles.Found file) -> file.entry().modified())
                    .thenComparing(ParquetFiles.Found::path))
            .toList();
    List<ParquetFiles.Found> fresh =
        all.stream()
            .filter(file -> isNew(storage, file, read.get(file.relativePath()), overwrites))
            .toList();

    boolean unchanged =
        !streams
            && before != null
            && before.id().equals(id(call))
            && fresh.isEmpty()
            && all.size() == read.size();
    StructType known =
        before != null && (unchanged || (streams && given.size() == 0))
            ? before.schema()
            : (StructType) Types.plain(given);
    if (before != null && streams) {
      options.putIfAbsent("format", before.id());
      options.remove("format", "");
    }
    List<ParquetFiles.Found> files = streams ? fresh : all;
    if (!files.isEmpty()) {
      options.put(
          "format",
          new FileRows(storage, files, List.of(), new FileOptions(options), config).format());
    }
    if ((given.size() == 0 && !mode.equals("none")) || mode.equals("rescue")) {
      options.putIfAbsent(RESCUE, "_rescued_data");
    }
    if ("parquet".equals(options.get("format"))) {
      options.remove(RESCUE);
    }
    StructType columns = known;
    if (!files.isEmpty() && !unchanged && (known.size() == 0 || mode.endsWith("newcolumns"))) {
      columns =
          evolve(
              known,
              new FileRows(storage, files, List.of(), new FileOptions(options), config)
                  .reading(known, streams ? FileRows.Fit.LOAD : FileRows.Fit.INFER, false)
                  .schema(),
              mode.startsWith("fail"),
              location);
    } else if (known.size() == 0) {
      throw new InvalidOperationException(
          "There are no files at %s to find the columns from. Add one, or give the option schema."
              .formatted(location));
    }
    String rescue = options.get(RESCUE);
    boolean skips = before == null && !existing && streams;
    return new Arrivals(
        skips ? List.of() : files,
        new TreeMap<>(options),
        rescue == null ? columns : last(columns, new Field(rescue, Primitive.STRING)),
        describe(
            files,
            streams && !skips
                ? FileEnds.of(storage, files, config)
                : files.stream().map(FileEnds::unread).toList()),
        overwrites,
        maxFiles,
        maxBytes);
  }

  private static boolean isNew(
      Storage storage, ParquetFiles.Found file, Bookmark.@Nullable Seen seen, boolean overwrites) {
    if (seen == null) {
      return true;
    }
    if (overwrites) {
      return seen.modified() != file.entry().modified()
          || FileEnds.size(seen.end()) != file.entry().size();
    }
    FileEnds.checkNotGrown(storage, file, seen.end(), "refresh the table fully");
    return false;
  }

  private static Map<String, Bookmark.Seen> describe(
      List<ParquetFiles.Found> files, List<Long> ends) {
    return IntStream.range(0, files.size())
        .boxed()
        .collect(
            Collectors.toMap(
                i -> files.get(i).relativePath(),
                i -> new Bookmark.Seen(files.get(i).entry().modified(), ends.get(i))));
  }

  /** Known columns keep their places and types. */
  private static StructType evolve(
      StructType known, StructType found, boolean refuses, String location) {
    StructType merged =
        SchemaMerge.evolve(
            new Layout(Protocol.BASIC, Metadata.of(known, List.of(), Map.of())), found);
    List<String> added =
        merged.fields().stream()
            .filter(
                field -> !known.fields().contains(field) && !field.name().equals("_rescued_data"))
            .map(Field::name)
            .toList();
    if (refuses && known.size() > 0 && !added.isEmpty()) {
      throw new SchemaMismatchException(
          "The files at %s have the new columns or fields %s. Add them to the option schema, or change schemaEvolutionMode."
              .formatted(location, added));
    }
    return merged;
  }

  private static StructType last(StructType columns, Field column) {
    return new StructType(
            columns.fields().stream()
                .filter(field -> !field.name().equalsIgnoreCase(column.name()))
                .toList())
        .plus(column);
  }

  private static boolean flag(@Nullable String text, boolean otherwise) {
    return text == null ? otherwise : (Boolean) Text.parse(text, Primitive.BOOLEAN);
  }

  /** A number, perhaps with a unit of bytes. */
  static long limit(@Nullable String text) {
    try {
      return text == null ? Long.MAX_VALUE : TableProperty.size(text);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new InvalidOperationException(
          "A batch cannot be limited to %s. Give a number above 0, or a size such as 128mb."
              .formatted(Values.abbreviate(text)),
          e);
    }
  }
}
