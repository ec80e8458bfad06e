package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A canonical text for rows, by which results are compared with those of other engines. */
public final class RowForm {
  private RowForm() {}

  /** The rows as sorted JSON arrays. */
  public static List<String> lines(Rows rows) {
    try (Stream<Row> all = rows.rows()) {
      return all.map(RowForm::of).sorted().toList();
    }
  }

  /** The first 16 hex digits of the SHA-256 of the lines. */
  public static String digest(List<String> lines) {
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      lines.forEach(line -> sha.update((line + "\n").getBytes(UTF_8)));
      return HexFormat.of().formatHex(sha.digest()).substring(0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  public static String of(Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size())
          .mapToObj(i -> of(row.get(i)))
          .collect(joining(",", "[", "]"));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(RowForm::of).collect(joining(",", "[", "]"));
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> of(Arrays.asList(entry.getKey(), entry.getValue())))
          .sorted()
          .collect(joining(",", "[", "]"));
    }
    if (value instanceof BigDecimal decimal) {
      return quote(decimal.toPlainString());
    }
    if (value instanceof byte[] bytes) {
      return quote(Base64.getEncoder().encodeToString(bytes));
    }
    boolean bare =
        value == null
            || value instanceof Boolean
            || (value instanceof Number && !(value instanceof Float || value instanceof Double));
    return bare ? String.valueOf(value) : quote(value.toString());
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ') {
        quoted.append("\\u00").append(HexFormat.of().toHexDigits((byte) c));
      } else {
        quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
      }
    }
    return quoted.append('"').toString();
  }
}
