package dev.silt.errors;

/** A value does not fit its type, or an expression has no result for it. */
public class InvalidValueException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public InvalidValueException(String message) {
    super(message, null);
  }

  public InvalidValueException(String message, Throwable cause) {
    super(message, cause);
  }
}
