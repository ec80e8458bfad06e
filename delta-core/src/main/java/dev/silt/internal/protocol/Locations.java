package dev.silt.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.errors.CorruptDataException;
import dev.silt.errors.InvalidOperationException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.IntPredicate;

/** Converts between the URIs in the log and the plain paths that {@code Storage} takes. */
public final class Locations {
  private Locations() {}

  /**
   * A name for a file that is about to be renamed. VACUUM deletes those that stay behind in the
   * log.
   */
  public static String temporaryName() {
    return "." + UUID.randomUUID() + ".tmp";
  }

  public static boolean isTemporary(String name) {
    return name.startsWith(".") && name.endsWith(".tmp");
  }

  /** Returns a table's location, given as a path or a URI, as an absolute path. */
  public static String normalize(String location) {
    String plain = location.startsWith("file:") ? fromFileUri(location) : location;
    if (!isLocal(plain)) {
      // A colon before an @ starts a password, unless it starts a port.
      if (plain.matches(
          "(?is)[^/]*//[^/@:]*:(?!\\d*/)[^@]*@.*|.*[?&](sig|signature|x-amz-[a-z-]+)=.*")) {
        throw new InvalidOperationException(
            "The location holds credentials, which would end up in logs and tables. Take them out, and give them to the storage's own client.");
      }
      return plain.replaceFirst("/+$", "");
    }
    try {
      return Path.of(plain).toAbsolutePath().normalize().toString();
    } catch (InvalidPathException e) {
      throw new InvalidOperationException(
          "%s is not a path: %s. Correct it.".formatted(location, e.getReason()), e);
    }
  }

  /** Returns the location that a URI names. */
  public static String of(URI uri) {
    return "file".equals(uri.getScheme()) ? uri.toString() : decode(uri.toString());
  }

  /** Returns the file that a path in the log names. */
  public static String resolve(String table, String logPath) {
    if (logPath.startsWith("file:")) {
      return fromFileUri(logPath);
    }
    return isAbsolute(logPath) ? decode(logPath) : table + "/" + decode(logPath);
  }

  public static boolean isAbsolute(String logPath) {
    return logPath.startsWith("/") || !isLocal(logPath);
  }

  /** Returns a relative or absolute path as the log spells it. */
  public static String toLogPath(String path) {
    int scheme = isLocal(path) ? 0 : path.indexOf(':') + 1;
    String prefix = path.startsWith("/") ? "file:" : path.substring(0, scheme);
    return prefix
        + escape(
            path.substring(scheme),
            c -> Character.isLetterOrDigit(c) || "/=-_.~!$&'()*+,;@".indexOf(c) >= 0);
  }

  /** Percent-encodes all but the ASCII characters that pass the test. */
  public static String escape(String text, IntPredicate safe) {
    StringBuilder escaped = new StringBuilder();
    for (byte b : text.getBytes(UTF_8)) {
      if (b > 0 && safe.test(b)) {
        escaped.append((char) b);
      } else {
        escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return escaped.toString();
  }

  /** Undoes percent-encoding, once. */
  public static String decode(String text) {
    try {
      return text.indexOf('%') < 0 ? text : URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new CorruptDataException(
          "The path %s is not a valid URI. Write a percent sign as %%25.".formatted(text), e);
    }
  }

  public static boolean isLocal(String location) {
    int colon = location.indexOf(':');
    // One letter before a colon is a Windows drive.
    return colon < 2
        || !location.startsWith("/", colon + 1)
        || !location.substring(0, colon).matches("[A-Za-z][A-Za-z0-9+.-]*");
  }

  private static String fromFileUri(String uri) {
    return decode(uri.replaceFirst("^file:(//(localhost)?(?=/))?", ""));
  }
}
