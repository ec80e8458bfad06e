package dev.silt.errors;

/** A log entry, checkpoint or data file is missing, truncated or malformed. */
public final class CorruptDataException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public CorruptDataException(String message) {
    super(message, null);
  }

  public CorruptDataException(String message, Throwable cause) {
    super(message, cause);
  }
}
