package dev.silt.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EncodingTest extends TextFixture {
  private static final String QUERY = "SELECT id, name FROM read_files('${root}/in'";

  private void bytes(String name, byte[] bytes) throws IOException {
    try (OutputStream file = Files.newOutputStream(write("in/" + name, ""));
        OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(file) : file) {
      out.write(bytes);
    }
  }

  private static String header(String name) {
    return name.contains("csv") ? "id\tname\r\n" : "\r\n";
  }

  private static String record(String name, String value) {
    return (name.contains("csv") ? "1\t%s\r\n" : "{\"id\":1,\"name\":\"%s\"}\r\n").formatted(value);
  }

  @ParameterizedTest
  @CsvSource({
    "a.csv, UTF-16LE",
    "a.csv.gz, UTF-16BE",
    "a.csv, UTF-32LE",
    "a.json, UTF-16LE",
    "a.json.gz, UTF-16BE",
    "a.json, UTF-8"
  })
  void aByteOrderMarkTellsTheEncoding(String name, String encoding) throws IOException {
    bytes(name, ("\uFEFF" + header(name) + record(name, "Zoë 笊 😀")).getBytes(encoding));
    assertThat(run(QUERY + ")")).isEqualTo("[1,Zoë 笊 😀]");
    assertThat(run(QUERY + ", encoding => 'UTF-16')")).isEqualTo("[1,Zoë 笊 😀]");
    assertThat(run(QUERY + ", encoding => 'windows-1252')")).isEqualTo("[1,Zoë 笊 😀]");
  }

  @ParameterizedTest
  @CsvSource({"a.csv, 3", "a.csv, 60000", "a.csv.gz, 60000", "a.json, 3", "a.json, 60000"})
  void anErrorHasTheLineOfTheBadByte(String name, int line) throws IOException {
    String good = record(name, "plain");
    bytes(
        name,
        (header(name) + good.repeat(line - 2) + record(name, "café") + good.repeat(50))
            .getBytes(ISO_8859_1));
    refused(QUERY + ")", name + ", line " + line + ": the text is not UTF-8", "option encoding");
    refused(QUERY + ", encoding => 'US-ASCII')", "line " + line + ": the text is not US-ASCII");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.json"})
  void brokenUtf16IsRefused(String name) throws IOException {
    String text = "\uFEFF" + header(name) + record(name, "😀") + record(name, "?");
    byte[] bytes = text.getBytes(UTF_16LE);
    bytes[2 * text.indexOf('?') + 1] = (byte) 0xdc;
    bytes(name, bytes);
    refused(QUERY + ")", "line 3: the text is not UTF-16LE");
  }

  @Test
  void utf16WithoutAMarkNeedsTheOption() throws IOException {
    bytes("a.csv", "id,name\n1,x".getBytes(UTF_16LE));
    refused(QUERY + ")", "line 1", "UTF-16 without a byte order mark");
    assertThat(run(QUERY + ", encoding => 'UTF-16LE')")).isEqualTo("[1,x]");
  }

  /** Read as bytes, the value has what stands between two records. */
  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.json"})
  void aLargeFileInUtf16IsNotCutBetweenTheBytesOfACharacter(String name) throws IOException {
    String value = "\u7d00\u7b0a".repeat(500);
    bytes(name, ("\uFEFF" + header(name) + record(name, value).repeat(18_000)).getBytes(UTF_16LE));
    assertThat(run("SELECT count(*) FROM read_files('${root}/in') WHERE name = ?", value))
        .isEqualTo("[18000]");
  }
}
