package dev.silt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.action.AddFile;
import dev.silt.internal.protocol.Locations;
import dev.silt.io.FileOutput;
import dev.silt.log.Operation;
import dev.silt.log.SiltConfig;
import dev.silt.log.Transaction;
import dev.silt.storage.LocalStorage;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.text.Normalizer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files VACUUM takes to be the table's garbage. */
class VacuumChoiceTest extends TableFixture {
  private static final String UUID = "2dd664f9-d2c4-4ffe-878f-c6c70c1fb0cb";

  private void put(String path, String content) throws IOException {
    try (FileOutput file = new LocalStorage().create(folder + "/" + path)) {
      file.write(content.getBytes(UTF_8));
      file.commit();
    }
  }

  private static void log(DeltaTable table, String path, boolean removed) {
    AddFile file = new AddFile(Locations.toLogPath(path), Map.of(), 1, 1, null);
    Transaction transaction = table.log().begin();
    if (removed) {
      transaction.remove(file, true);
    } else {
      transaction.add(file);
    }
    transaction.commit(new Operation("WRITE"));
  }

  private static Vacuum everything(DeltaTable table) {
    return table.vacuum().retain(Duration.ZERO).allowShortRetention().includeOtherFiles();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "part-@.zstd.parquet",
        "part-00000-@-c000.snappy.parquet",
        "name=a/part-00003-@.c000.gz.parquet",
        "part-00000-tid-123-@-7-1-c000.snappy.parquet",
        "_change_data/name=a/cdc-00000-@.c000.snappy.parquet",
        "part-@-0.snappy.parquet",
        "@-000.parquet",
        "@.parquet",
        "0-@-0.parquet",
        "20240131_120000_00001_abcde_@",
        "deletion_vector_@.bin",
        "Xy/deletion_vector_@.bin",
        "_delta_log/.00000000000000000001.json.@.tmp"
      })
  void whatAWriterLeftBehindGoes(String name) throws IOException {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    put(name.replace("@", UUID), "x");
    VacuumResult result = vacuumAll(table);
    assertThat(result.files()).containsExactly(name.replace("@", UUID));
    assertThat(result.otherFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "orders.csv",
        "export.parquet",
        "name=a/notes.txt",
        "part-00000-@-c000.csv",
        "part-@.zstd.parquet.bak",
        "part-@.backup.parquet",
        "backup/part-@.zstd.parquet",
        "in/part-@.zstd.parquet",
        "day=1/part-@.zstd.parquet",
        "@"
      })
  void anotherFileIsReportedAndGoesOnlyOnRequest(String name) throws IOException {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    String path = name.replace("@", UUID);
    put(path, "x");
    assertThat(table.vacuum().includeOtherFiles().execute().otherFiles()).containsExactly(path);
    Files.setLastModifiedTime(folder.resolve(path), FileTime.fromMillis(0));
    assertThat(vacuumAll(table)).isEqualTo(new VacuumResult(0, 0, 0, List.of(), List.of(path)));
    assertThat(table.vacuum().includeOtherFiles().execute())
        .isEqualTo(new VacuumResult(2, 1, 1, List.of(path), List.of()));
    assertThat(storedFiles()).hasSize(1);
  }

  @Test
  void randomFoldersAreAWritersUnderColumnMapping() throws IOException {
    DeltaTable table = define("id INT", "columnMapping.mode", "name").execute();
    put("aB/part-00000-" + UUID + ".c000.snappy.parquet", "x");
    put("_symlink_format_manifest/manifest", "x");
    put("_delta_log/.notes.tmp", "x");
    assertThat(vacuumAll(table).files()).singleElement().asString().startsWith("aB/");
    assertThat(everything(table).execute().files()).isEmpty();
  }

  @Test
  void aFileThatTheLogHasHadGoesWhateverItsNameButNotItsNamesake() throws IOException {
    DeltaTable table = define("id INT").execute();
    put("old.parquet", "x");
    put("again.parquet", "delivered anew");
    log(table, "old.parquet", true);
    log(table, "again.parquet", true);
    SiltConfig later =
        SiltConfig.defaults().withClock(Clock.offset(Clock.systemUTC(), Duration.ofDays(10)));
    DeltaTable.open(folder.toString(), later).log().checkpoint();

    VacuumResult result = DeltaTable.open(folder.toString(), later).vacuum().execute();
    assertThat(result.files()).containsExactly("old.parquet");
    assertThat(result.otherFiles()).containsExactly("again.parquet");
  }

  static Stream<Named<UnaryOperator<String>>> spellings() {
    return Stream.of(
        Named.of("Latin-1", name -> new String(name.getBytes(UTF_8), ISO_8859_1)),
        Named.of("POSIX", name -> new String(name.getBytes(UTF_8), US_ASCII)),
        Named.of("question marks", name -> name.replaceAll("\\P{ASCII}", "?")),
        Named.of("decomposed", name -> Normalizer.normalize(name, Normalizer.Form.NFD)),
        Named.of("lower case", name -> name.toLowerCase(Locale.ROOT)));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void aLiveFileThatIsListedInAnotherSpellingStays(UnaryOperator<String> spelling)
      throws IOException {
    DeltaTable table = define("id INT").execute();
    for (String path : List.of("Zürich.parquet", "Data.parquet")) {
      put(path, "x");
      log(table, path, false);
      if (!spelling.apply(path).equals(path)) {
        log(table, spelling.apply(path), true);
      }
    }
    put("old.parquet", "x");
    log(table, "old.parquet", true);
    SiltConfig config = SiltConfig.defaults().withStorage(listingAs(spelling));

    VacuumResult result = everything(DeltaTable.open(folder.toString(), config)).execute();
    assertThat(result.files()).containsExactly("old.parquet");
    assertThat(result.otherFiles()).isEmpty();
  }

  private static Storage listingAs(UnaryOperator<String> spelling) {
    Storage disk = new LocalStorage();
    return (Storage)
        Proxy.newProxyInstance(
            Storage.class.getClassLoader(),
            new Class<?>[] {Storage.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("list")) {
                return disk.list((String) arguments[0], (String) arguments[1]).stream()
                    .map(
                        file ->
                            new Storage.Entry(
                                spelling.apply(file.name()),
                                file.kind(),
                                file.size(),
                                file.modified(),
                                file.tag()))
                    .toList();
              }
              try {
                return method.invoke(disk, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Links need a privilege there")
  void theFileBehindALinkStays() throws IOException {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    String name = storedFiles().get(0);
    Files.createSymbolicLink(
        folder.resolve(name), Files.move(folder.resolve(name), folder.resolve("real.parquet")));
    assertThat(everything(table).execute().files()).isEmpty();
    assertThat(text(table)).isEqualTo("[0,n0]");
  }
}
