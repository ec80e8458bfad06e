package dev.silt.errors;

/** The operation cannot be run with these arguments on this table. */
public final class InvalidOperationException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public InvalidOperationException(String message) {
    super(message, null);
  }

  public InvalidOperationException(String message, Throwable cause) {
    super(message, cause);
  }
}
