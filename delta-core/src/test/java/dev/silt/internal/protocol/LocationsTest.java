package dev.silt.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocationsTest {
  @ParameterizedTest
  @CsvSource({
    "/t, a%20b/x, /t/a b/x",
    "/t, /u/x, /u/x",
    "/t, file:/u/x, /u/x",
    "/t, FILE://localhost/u/x, /u/x",
    "C:\\t, file:/C:/x, C:/x",
    "C:\\t, file:///D:/a%20b/x, D:/a b/x",
    "C:\\t, file://D:/x, D:/x",
    "C:\\t, file:D:/x, D:/x",
    "C:\\t, file:///d%3A/x, d:/x",
    "C:\\t, D:/x, D:/x",
    "C:\\t, /D:/x, D:/x",
    "D:\\t, /u/x, D:/u/x",
    "C:\\t, file://server/share/x, //server/share/x",
    "C:\\t, file:////server/share/x, //server/share/x",
    "hdfs://name:8020/t, /t/x, hdfs://name:8020/t/x",
    "hdfs://name:8020/t, //other/t/x, hdfs://other/t/x",
    "hdfs:///t, /t/x, hdfs:///t/x",
    "dbfs:/t, /t/x, dbfs:/t/x",
    "s3://bucket, /a%3Ab/x, s3://bucket/a:b/x",
    "abfss://box@account/t, /u/x, abfss://box@account/u/x",
    "s3://bucket/t, file:/u/x, /u/x",
    "/t, hdfs://name%3A8020/t/x, hdfs://name:8020/t/x"
  })
  void aPathInTheLogIsResolvedAgainstItsTable(String table, String logPath, String file) {
    assertThat(Locations.resolve(table, logPath)).isEqualTo(file);
  }

  @ParameterizedTest
  @CsvSource({
    "C:\\src\\a b/p=1/x, file:/C:/src/a%20b/p=1/x, C:/src/a b/p=1/x",
    "\\\\server\\share\\t/x, file:////server/share/t/x, //server/share/t/x",
    "/a\\b/x, file:/a%5Cb/x, /a\\b/x",
    "hdfs://name:8020/a:b/x, hdfs://name:8020/a%3Ab/x, hdfs://name:8020/a:b/x",
    "p=a:b/x, p=a%3Ab/x, /clone/p=a:b/x"
  })
  void aFileIsLoggedAsAUriThatLeadsBackToIt(String file, String logPath, String back) {
    assertThat(URI.create(Locations.toLogPath(file))).hasToString(logPath);
    assertThat(Locations.resolve("/clone", logPath)).isEqualTo(back);
  }

  @ParameterizedTest
  @CsvSource({
    "C:\\T, file:/c:/t/p=1/x, p=1/x",
    "\\\\server\\share, file://server/share/x, x",
    "hdfs://name/t, /t/x, x",
    "/t, file:///t/x, x",
    "/t, /T/x, /T/x",
    "/t, /t2/x, /t2/x"
  })
  void aFileInsideItsTableHasOneSpelling(String table, String logPath, String key) {
    assertThat(Locations.relativize(table, logPath)).isEqualTo(key);
  }

  @ParameterizedTest
  @CsvSource({"/C:/x, <C:/x>", "C:\\in\\20*\\*.csv, <C:\\in\\>/20*/*.csv", "a?.csv, <>/a?.csv"})
  void windowsSeesNeitherASlashBeforeTheDriveNorAWildcard(String path, String expected) {
    assertThat(Locations.onWindows(path, plain -> "<" + plain + ">")).isEqualTo(expected);
  }

  @Test
  void onlyAWritersNamesAreTemporary() {
    assertThat(Locations.isTemporary(Locations.temporaryName())).isTrue();
    assertThat(Locations.isTemporary(".0001.json" + Locations.temporaryName())).isTrue();
    assertThat(Locations.isTemporary(".notes.tmp")).isFalse();
  }
}
