package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.silt.action.AddFile;
import dev.silt.action.DeletionVector;
import dev.silt.errors.DeltaException;
import dev.silt.internal.deletion.DeletionVectors;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Functions;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.parquet.ParquetFile;
import dev.silt.internal.parquet.ParquetScan;
import dev.silt.internal.parquet.ReadCounts;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.stats.FileZones;
import dev.silt.internal.stats.StatisticsWriter;
import dev.silt.internal.table.StatisticsColumns;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Memory;
import dev.silt.io.FileInput;
import dev.silt.log.Snapshot;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.types.Variant;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.Util;

/**
 * Feeds damaged input to one of the parsers or decoders, in a JVM with a small heap. Anything but a
 * result or a {@link DeltaException} in good time ends the JVM with the case's number.
 */
final class Fuzzer {
  private static final String SCHEMA = RandomData.ALL_TYPES + ", json VARIANT";
  private static final List<String> JSON_VALUES =
      List.of(
          "null",
          "-1",
          "0",
          "2147483647",
          "9223372036854775807",
          "-9223372036854775808",
          "1e999999999",
          "1e-999999999",
          "1.5",
          "true",
          "\"\"",
          "\"%\"",
          "\"/\"",
          "\"x:/\"",
          "\"1e999999999\"",
          "\"\\ud800\"",
          "\"\\u0000\"",
          "[]",
          "[null]",
          "{}",
          "{\"a\":null}");
  private static final Pattern JSON_VALUE =
      Pattern.compile(
          "(?<=[:\\[,])(\\\\?\"[^\"\\\\]*\\\\?\"(?!:)|[-\\w.]+(?=[,}\\]])|\\{[^{}]*}|\\[[^\\[\\]]*])");

  private final Path folder;
  private SplittableRandom random = new SplittableRandom(0);

  private Fuzzer(Path folder) {
    this.folder = folder;
  }

  /**
   * The arguments are a target, a folder, the number of cases, and for {@code parquet} perhaps a
   * folder of files to start from.
   */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Fuzzer fuzzer = new Fuzzer(Path.of(arguments[1]));
    Failures.Io<?> target =
        switch (arguments[0]) {
          case "log" -> fuzzer.log();
          case "rules" -> fuzzer.rules();
          case "statistics" -> fuzzer.statistics();
          case "vectors" -> fuzzer.deletionVectors();
          case "parquet" -> fuzzer.parquet(arguments.length > 3 ? Path.of(arguments[3]) : null);
          case "variants" -> fuzzer.variants();
          default -> fuzzer.expressions();
        };
    Map<String, Integer> outcomes = new TreeMap<>();
    Set<String> faults = new HashSet<>();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    for (int number = 0; number < Integer.parseInt(arguments[2]); number++) {
      fuzzer.random = new SplittableRandom(number);
      try {
        thread.submit(target::run).get(60, TimeUnit.SECONDS);
        outcomes.merge("accepted", 1, Integer::sum);
      } catch (ExecutionException e) {
        outcomes.merge("refused", 1, Integer::sum);
        String place =
            e.getCause().getClass()
                + Arrays.stream(e.getCause().getStackTrace())
                    .filter(frame -> frame.getClassName().startsWith("dev.silt"))
                    .limit(4)
                    .toList()
                    .toString();
        if (!(e.getCause() instanceof DeltaException) && faults.add(place)) {
          System.out.println(
              "case " + number + ": " + Values.abbreviate(e.getCause().getMessage()) + " " + place);
        }
      } catch (TimeoutException e) {
        Thread.getAllStackTraces()
            .forEach((each, frames) -> System.out.println(Stream.of(frames).limit(25).toList()));
        System.out.println("case " + number + " hangs");
        System.exit(1);
      }
    }
    System.out.println(outcomes);
    System.exit(faults.size());
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Changes a few bytes, often into a large number in one of the formats' spellings. */
  private byte[] damage(byte[] original, int from, int to) {
    byte[] bytes = original.clone();
    for (int change = random.nextInt(3); change >= 0; change--) {
      int at = random.nextInt(from, to);
      byte[] patch =
          switch (random.nextInt(6)) {
            case 0 ->
                HexFormat.of()
                    .parseHex(
                        any(
                            List.of(
                                "ffffff7f",
                                "ffffff1f",
                                "feffffff07",
                                "feffff7f",
                                "80808020",
                                "00000080",
                                "00")));
            case 1 -> Arrays.copyOfRange(bytes, at / 2, at / 2 + random.nextInt(1, 12));
            case 2 -> new byte[] {(byte) random.nextInt()};
            default -> new byte[] {(byte) (bytes[at] ^ (1 << random.nextInt(8)))};
          };
      System.arraycopy(patch, 0, bytes, at, Math.min(patch.length, to - at));
    }
    return bytes;
  }

  private String damage(String json) {
    if (random.nextInt(4) == 0) {
      return new String(damage(json.getBytes(UTF_8), 0, json.length()), UTF_8);
    }
    MatchResult value = any(JSON_VALUE.matcher(json).results().toList());
    // Some values are in JSON that is itself inside a string.
    boolean inner =
        json.charAt(value.start() - 2) == '"'
            ? json.charAt(value.start() - 3) == '\\'
            : value.group().startsWith("\\");
    String replacement = any(JSON_VALUES);
    return json.substring(0, value.start())
        + (inner ? replacement.replace("\\", "\\\\").replace("\"", "\\\"") : replacement)
        + json.substring(value.end());
  }

  private DeltaTable table(String name, String codec, int rows, String... partitions) {
    return DeltaTable.create(folder.resolve(name))
        .partitionBy(partitions)
        .property("delta.parquet.compression.codec", codec)
        .property("delta.enableDeletionVectors", "true")
        .rows(Rows.ofMaps(SCHEMA, new RandomData(1).rows(SCHEMA, 0, rows)))
        .execute();
  }

  private static int read(Rows rows) {
    try (Stream<Row> all = rows.rows()) {
      return all.mapToInt(row -> row.toString().length()).sum();
    }
  }

  private Failures.Io<?> log() throws IOException {
    DeltaTable table = table("log", "zstd", 4, "day");
    table
        .alter()
        .setProperty("delta.columnMapping.mode", "name")
        .setProperty("delta.enableChangeDataFeed", "true")
        .setProperty("delta.enableRowTracking", "true")
        .setProperty("delta.enableInCommitTimestamps", "true")
        .addConstraint("c", "id >= 0")
        .execute();
    return damagingTheLog(table);
  }

  /** A log with the features that keep their settings in the schema and in domains. */
  private Failures.Io<?> rules() throws IOException {
    return damagingTheLog(
        DeltaTable.create(folder.resolve("rules"))
            .schema(
                "id BIGINT NOT NULL, n BIGINT GENERATED ALWAYS AS IDENTITY, big BIGINT DEFAULT 3, day DATE GENERATED ALWAYS AS (date_add(DATE '2020-01-01', int(id))), text VARCHAR(9)")
            .clusterBy("id")
            .property("delta.enableChangeDataFeed", "true")
            .property("delta.enableRowTracking", "true")
            .property("delta.enableDeletionVectors", "true")
            .property("delta.feature.allowColumnDefaults", "supported")
            .execute());
  }

  private Failures.Io<?> damagingTheLog(DeltaTable table) throws IOException {
    table
        .append(Rows.ofMaps(List.of(Map.of("id", 8L), Map.of("id", 9L))))
        .idempotent("app", 1)
        .execute();
    table.delete().where("id IN (0, 8)").execute();
    Path log = Path.of(table.location(), "_delta_log");
    Map<Path, String> commits = new TreeMap<>();
    for (String name : log.toFile().list((parent, file) -> file.endsWith(".json"))) {
      commits.put(log.resolve(name), Files.readString(log.resolve(name)));
    }
    return () -> {
      for (File file : log.toFile().listFiles()) {
        Files.delete(file.toPath());
      }
      Path damaged = any(List.copyOf(commits.keySet()));
      for (Map.Entry<Path, String> commit : commits.entrySet()) {
        Files.write(
            commit.getKey(),
            (commit.getKey().equals(damaged) ? damage(commit.getValue()) : commit.getValue())
                .getBytes(UTF_8));
      }
      DeltaTable opened = DeltaTable.open(table.location());
      return any(List.<Supplier<Object>>of(
              () ->
                  read(opened.scan().where("id > 0 AND (day IS NULL OR text > 'a')").withRowIds()),
              () -> read(opened.changes().fromVersion(2)),
              () ->
                  opened.history()
                      + " "
                      + opened.detail()
                      + opened.scan().timestampAsOf(Instant.now()).count(),
              () -> opened.vacuum().dryRun().execute() + " " + opened.check(),
              () -> opened.log().checkpoint(),
              () -> opened.append(Rows.ofMaps(List.of(Map.of("id", 10L)))).execute(),
              () -> opened.optimize().execute(),
              () -> opened.restore().toVersion(1).execute(),
              () -> opened.update().set("big", "1").where("id = 9").execute()))
          .get();
    };
  }

  /** Statistics may be wrong, but reading them must not fail. */
  private Failures.Io<?> statistics() {
    Snapshot snapshot = table("statistics", "zstd", 20).log().snapshot();
    List<List<Integer>> columns = StatisticsColumns.of(snapshot.layout(), List.of());
    return () -> {
      BytesVector json =
          (BytesVector) Vectors.of(Primitive.STRING, damage(snapshot.files().get(0).stats()));
      Vector file =
          Vectors.of(
              Ddl.columns("path STRING, partitionValues MAP<STRING, STRING>, stats STRING"),
              Map.of("path", "f", "partitionValues", Map.of(), "stats", json.getString(0)));
      FileZones zones = new FileZones(snapshot.layout(), Batch.of((StructVector) file), true);
      try {
        columns.forEach(
            path ->
                zones.bounds(
                    path, Exprs.fields(snapshot.schema(), path).get(path.size() - 1).type()));
        return new AddFile("f", Map.of(), 1, 1, json.getString(0)).storedRows()
            + StatisticsWriter.widen(json.getString(0), 20);
      } catch (DeltaException e) {
        throw new AssertionError(e.toString(), e);
      }
    };
  }

  private Failures.Io<?> deletionVectors() throws IOException {
    DeltaTable table = define("vectors");
    table
        .delete()
        .where(
            "id % 1000 = 0 AND id < 60000 OR id BETWEEN 70000 AND 90000 OR id > 131072 AND id % 2 = 0")
        .execute();
    DeletionVector vector = table.log().snapshot().files().get(0).deletionVector();
    Path file = Path.of(table.location(), DeletionVectors.logPath(vector));
    byte[] original = Files.readAllBytes(file);
    return () -> {
      byte[] bytes = damage(original, 0, random.nextBoolean() ? 60 : 400);
      ByteBuffer.wrap(bytes).putInt(bytes.length - 4, Bytes.checksum(bytes, 5, bytes.length - 9));
      Files.write(file, bytes);
      return table.scan().where("id >= 0").count();
    };
  }

  private DeltaTable define(String name) {
    return DeltaTable.create(folder.resolve(name))
        .property("delta.enableDeletionVectors", "true")
        .rows(
            Rows.of(
                TableFixture.Item.class,
                LongStream.range(0, 150_000).mapToObj(id -> new TableFixture.Item(id, null))))
        .execute();
  }

  private Failures.Io<?> parquet(Path others) throws IOException {
    List<byte[]> files = new ArrayList<>();
    if (others == null) {
      for (String codec : List.of("uncompressed", "snappy", "zstd", "gzip", "lz4", "lz4_raw")) {
        DeltaTable table = table(codec, codec, 60);
        table.alter().addBloomFilter("id").execute();
        table.optimize().zOrderBy("id").execute();
        files.add(
            withoutChecksums(
                Files.readAllBytes(
                    Path.of(table.location(), table.log().snapshot().files().get(0).path()))));
      }
    } else {
      for (File file :
          Stream.of(
                  others
                      .toFile()
                      .listFiles(
                          file -> file.getName().endsWith(".parquet") && file.length() < 80_000))
              .sorted()
              .toList()) {
        files.add(Files.readAllBytes(file.toPath()));
      }
    }
    return () -> {
      byte[] original = any(files);
      byte[] bytes =
          damage(
              original, 4, random.nextBoolean() ? original.length : Math.min(original.length, 200));
      try (ParquetFile file =
          ParquetFile.open(FileInput.of("damaged", bytes), new Memory(1 << 20))) {
        StructType schema = file.schema();
        Expr condition =
            others == null && random.nextBoolean()
                ? SqlText.of("id = 7 AND text > ''").condition(Scope.of(schema))
                : Predicates.TRUE;
        file.summary();
        ParquetScan scan =
            new ParquetScan(file, schema, condition, 0, file.rowGroups(), new ReadCounts());
        for (ParquetScan.Stretch stretch = scan.next(); stretch != null; stretch = scan.next()) {
          Columns rows =
              random.nextBoolean()
                  ? stretch.columns()
                  : stretch.columns().keep(new int[] {stretch.columns().size() - 1});
          read(Rows.ofBatches(schema, List.of(rows.toBatch(schema))));
        }
        return file;
      }
    };
  }

  /** Gives each page's checksum a type that readers skip, so that damage reaches the decoders. */
  private static byte[] withoutChecksums(byte[] file) throws IOException {
    int length = Bytes.getInt(file, file.length - 8);
    for (ColumnChunk chunk :
        Util.readFileMetaData(new ByteArrayInputStream(file, file.length - 8 - length, length))
            .row_groups
            .get(0)
            .columns) {
      int start =
          (int)
              (chunk.meta_data.isSetDictionary_page_offset()
                  ? chunk.meta_data.dictionary_page_offset
                  : chunk.meta_data.data_page_offset);
      for (int at = start; at < start + chunk.meta_data.total_compressed_size; ) {
        InputStream rest = new ByteArrayInputStream(file, at, file.length - at);
        int stored = Util.readPageHeader(rest).compressed_page_size;
        // Three numbers precede it, each a tag and a varint.
        for (int ends = 0; ends < 6; at++) {
          ends += file[at] >= 0 ? 1 : 0;
        }
        file[at]++;
        at = file.length - rest.available() + stored;
      }
    }
    return file;
  }

  private Failures.Io<?> variants() {
    Variant original =
        Variant.parse(
            "{\"a\":[1,2.5,null,[[true]],{\"b\":1e300}],\"c\":\""
                + "text".repeat(20)
                + "\",\"d\":{\"e\":123456789012345678901234.5}}");
    return () -> {
      byte[] value = original.value();
      byte[] keys = original.metadata();
      return (random.nextInt(4) > 0
              ? new Variant(damage(value, 0, value.length), keys)
              : new Variant(value, damage(keys, 0, keys.length)))
          .toString();
    };
  }

  private Failures.Io<?> expressions() {
    Scan scan = table("expressions", "zstd", 30).scan();
    List<String> functions = Functions.names().stream().sorted().toList();
    List<String> atoms = new ArrayList<>(scan.schema().names());
    atoms.addAll(
        List.of(
            "NULL",
            "0",
            "-1",
            "2",
            "2147483647",
            "-2147483648",
            "9223372036854775807L",
            "1e308",
            "1e999999999BD",
            "1.5BD",
            "''",
            "'a'",
            "'1e999999999'",
            "'%'",
            "'('",
            "'yyyy-MM'",
            "'day'",
            "'$.a[0]'",
            "X'ff'",
            "TRUE",
            "DATE '0001-01-01'",
            "point.inner.tags",
            "array()"));
    return () -> {
      String sql = expression(functions, atoms, 2);
      return read(
          scan.select("id")
              .withColumn(
                  "result",
                  random.nextInt(5) == 0
                      ? new String(damage(sql.getBytes(UTF_8), 0, sql.length()), UTF_8)
                      : sql));
    };
  }

  private String expression(List<String> functions, List<String> atoms, int depth) {
    Supplier<String> operand =
        () ->
            depth == 0 || random.nextInt(4) > 0
                ? any(atoms)
                : expression(functions, atoms, depth - 1);
    return switch (random.nextInt(8)) {
      case 0 ->
          "("
              + operand.get()
              + " "
              + any(
                  List.of(
                      "+",
                      "-",
                      "*",
                      "/",
                      "%",
                      "div",
                      "&",
                      "||",
                      "=",
                      "<",
                      "<=>",
                      "AND",
                      "LIKE",
                      "RLIKE",
                      "BETWEEN 1 AND"))
              + " "
              + operand.get()
              + ")";
      case 1 ->
          any(List.of("CAST(", "TRY_CAST("))
              + operand.get()
              + " AS "
              + any(Ddl.columns(SCHEMA).fields()).type()
              + ")";
      case 2 ->
          operand.get()
              + any(
                  List.of(
                      "[" + operand.get() + "]",
                      " IN (" + operand.get() + ", " + operand.get() + ")",
                      " + INTERVAL " + operand.get() + " MONTHS"));
      default ->
          any(functions)
              + Stream.generate(operand)
                  .limit(random.nextInt(1, 4))
                  .collect(joining(", ", "(", ")"));
    };
  }
}
