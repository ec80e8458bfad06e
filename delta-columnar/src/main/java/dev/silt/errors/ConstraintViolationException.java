package dev.silt.errors;

/** A row breaks a rule of the table, such as NOT NULL or a CHECK constraint. */
public final class ConstraintViolationException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public ConstraintViolationException(String message) {
    super(message, null);
  }
}
