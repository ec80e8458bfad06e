package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.storage.LocalStorage;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names that are not ASCII, in a JVM that spells file names in each of several encodings. */
@EnabledOnOs(OS.LINUX)
class LocaleTest {
  @ParameterizedTest
  @ValueSource(strings = {"ISO-8859-1", "US-ASCII", "UTF-8"})
  void noFileIsTakenForAnother(String encoding, @TempDir Path root) {
    Jvms.run(LocaleTest.class, List.of("-Dsun.jnu.encoding=" + encoding), root.toString());
  }

  public static void main(String[] arguments) throws IOException {
    String root = arguments[0];
    Storage storage = new LocalStorage();
    Files.createDirectories(Path.of(root, "t", "_delta_log"));
    Path accented = write(root + "/t/p=%C3%A9/a", "é");
    write(root + "/t/p=%E6%97%A5/a", "日");
    assertThat(storage.list(root + "/t", "p"))
        .map(Storage.Entry::name)
        .containsExactly("p=é", "p=日");
    assertThat(new String(storage.read(root + "/t/p=é/a"), UTF_8)).isEqualTo("é");
    assertThat(new String(storage.read(root + "/t/p=日/a"), UTF_8)).isEqualTo("日");

    // In Latin-1 this name has the bytes that the other has in UTF-8.
    assertThat(storage.stat(root + "/t/p=Ã©/a")).isEmpty();
    storage.delete(List.of(root + "/t/p=Ã©/a"));
    assertThat(accented).exists();
    storage.putIfAbsent(root + "/t/p=ü/a", new byte[1]);
    assertThat(bytes(root + "/t/p=%C3%BC/a")).exists();

    write(root + "/inbox/%C3%A9.csv", "é");
    assertThat(storage.list(root + "/inbox", "")).map(Storage.Entry::name).containsExactly("é.csv");
    assertThat(new String(storage.read(root + "/inbox/é.csv"), UTF_8)).isEqualTo("é");

    // One of these, which are no UTF-8, reads as one of the others.
    write(root + "/inbox/%E9.csv", "Latin-1");
    write(root + "/inbox/%EF%BF%BD.csv", "the replacement character");
    assertThatThrownBy(() -> storage.list(root + "/inbox", ""))
        .hasMessageContaining("both read as");
  }

  private static Path bytes(String escaped) {
    return Path.of(URI.create("file://" + escaped));
  }

  private static Path write(String escaped, String text) throws IOException {
    Files.createDirectories(bytes(escaped).getParent());
    return Files.writeString(bytes(escaped), text);
  }
}
