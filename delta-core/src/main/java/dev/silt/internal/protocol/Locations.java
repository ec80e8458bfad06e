package dev.silt.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.errors.CorruptDataException;
import dev.silt.errors.InvalidOperationException;
import java.io.File;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts between the URIs in the log and the plain paths that {@code Storage} takes. */
public final class Locations {
  private static final Pattern TEMPORARY =
      Pattern.compile("\\.(.*\\.)?\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\.tmp");

  /** A remote location's scheme and, if it has one, its authority. */
  private static final Pattern ROOT = Pattern.compile("([^:]+:)(//[^/]*)?");

  private static final Pattern FILE_SCHEME =
      Pattern.compile("(?i)^file:(//(localhost)?(?=/)|//(?=[a-z]:/))?");

  private Locations() {}

  /**
   * A name for a file that is about to be renamed. VACUUM deletes those that stay behind in the
   * log.
   */
  public static String temporaryName() {
    return "." + UUID.randomUUID() + ".tmp";
  }

  /** Whether a name is such a one, of Silt's or of Delta Spark's. */
  public static boolean isTemporary(String name) {
    return TEMPORARY.matcher(name).matches();
  }

  /** Returns a table's location, given as a path or a URI, as an absolute path. */
  public static String normalize(String location) {
    String plain = isFileUri(location) ? fromFileUri(location) : location;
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
      return File.separatorChar == '/' ? absolute(plain) : onWindows(plain, Locations::absolute);
    } catch (InvalidPathException e) {
      throw new InvalidOperationException(
          "%s is not a path: %s. Correct it or, if the locale lacks its letters, start Java in a UTF-8 one."
              .formatted(location, e.getReason()),
          e);
    }
  }

  private static String absolute(String path) {
    return Path.of(path).toAbsolutePath().normalize().toString();
  }

  /** A Windows path takes no slash before its drive, and no wildcard: a glob is put on after. */
  static String onWindows(String path, UnaryOperator<String> absolute) {
    Matcher glob = Pattern.compile("(?s)([^*?]*[/\\\\]|)([^/\\\\]*[*?].*)").matcher(path);
    return glob.matches()
        ? absolute.apply(fromDrive(glob.group(1))) + "/" + glob.group(2).replace('\\', '/')
        : absolute.apply(fromDrive(path));
  }

  /** Returns the location that a URI names. */
  public static String of(URI uri) {
    return "file".equalsIgnoreCase(uri.getScheme()) ? uri.toString() : decode(uri.toString());
  }

  /** Returns the file that a path in the log names. */
  public static String resolve(String table, String logPath) {
    if (isFileUri(logPath)) {
      return fromDrive(fromFileUri(logPath));
    }
    String path = decode(logPath);
    if (!logPath.startsWith("/")) {
      return isAbsolute(logPath) ? path : table + "/" + path;
    }
    // As in any URI, what the path leaves out is the table's: its scheme, host or drive.
    Matcher root = ROOT.matcher(table);
    if (!isLocal(table) && root.lookingAt()) {
      return root.group(path.startsWith("//") ? 1 : 0) + path;
    }
    String local = fromDrive(path);
    return hasDrive(table) && local.startsWith("/") && !local.startsWith("//")
        ? table.substring(0, 2) + local
        : local;
  }

  /**
   * Returns one spelling for all the ways in which the log can name a file: its path inside the
   * table, or else its location.
   */
  public static String relativize(String table, String logPath) {
    if (!isAbsolute(logPath)) {
      return decode(logPath);
    }
    String file = withSlashes(resolve(table, logPath));
    String folder = withSlashes(table) + "/";
    return file.regionMatches(isWindows(table), 0, folder, 0, folder.length())
        ? file.substring(folder.length())
        : file;
  }

  public static boolean isAbsolute(String logPath) {
    return logPath.startsWith("/") || !isLocal(logPath) || isWindows(logPath) || isFileUri(logPath);
  }

  /** Returns a relative or absolute path as the log spells it. */
  public static String toLogPath(String path) {
    Matcher root = ROOT.matcher(path);
    if (!isLocal(path) && root.lookingAt()) {
      // The colon before a port must stay one.
      return escape(root.group(), c -> isPlain(c) || ":[]".indexOf(c) >= 0)
          + escape(path.substring(root.end()), Locations::isPlain);
    }
    String plain = withSlashes(path);
    if (hasDrive(plain)) {
      return "file:/" + plain.substring(0, 2) + escape(plain.substring(2), Locations::isPlain);
    }
    String scheme = plain.startsWith("//") ? "file://" : plain.startsWith("/") ? "file:" : "";
    return scheme + escape(plain, Locations::isPlain);
  }

  private static boolean isPlain(int c) {
    return Character.isLetterOrDigit(c) || "/=-_.~!$&'()*+,;@".indexOf(c) >= 0;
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

  private static boolean isFileUri(String text) {
    return text.regionMatches(true, 0, "file:", 0, 5);
  }

  private static String fromFileUri(String uri) {
    return decode(FILE_SCHEME.matcher(uri).replaceFirst(""));
  }

  /** Whether a path starts with a drive, or with a server's share. */
  private static boolean isWindows(String path) {
    return hasDrive(path) || path.startsWith("\\\\");
  }

  private static boolean hasDrive(String path) {
    return (path.startsWith(":/", 1) || path.startsWith(":\\", 1))
        && Character.isLetter(path.charAt(0));
  }

  /** Drops the slash that a URI has before a drive. */
  private static String fromDrive(String path) {
    return path.startsWith("/") && hasDrive(path.substring(1)) ? path.substring(1) : path;
  }

  /** Elsewhere than in a Windows path, a backslash is part of a name. */
  private static String withSlashes(String path) {
    return isWindows(path) ? path.replace('\\', '/') : path;
  }
}
