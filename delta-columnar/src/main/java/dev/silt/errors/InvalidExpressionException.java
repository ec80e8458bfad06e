package dev.silt.errors;

/** SQL text does not parse, or names a column or function that does not exist. */
public final class InvalidExpressionException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public InvalidExpressionException(String message) {
    super(message, null);
  }

  public InvalidExpressionException(String message, Throwable cause) {
    super(message, cause);
  }
}
