package dev.silt.internal.ingest;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;

/** Text that is not CSV or JSON. {@link TextFile#failure} adds the file and the line. */
final class BrokenText extends IOException {
  private static final long serialVersionUID = 1L;

  static final String UNCLOSED = "Missing closing quote for value";

  BrokenText(String cause) {
    super(cause);
  }

  /** Of a failure of Jackson's, without its place in the part that Jackson was given. */
  BrokenText(JsonProcessingException cause) {
    super(cause.getOriginalMessage().replaceFirst("(?s)( *\\(start marker|\\R).*", ""), cause);
  }

  boolean isUnclosed() {
    return UNCLOSED.equals(getMessage());
  }
}
