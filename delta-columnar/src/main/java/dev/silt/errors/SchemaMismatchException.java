package dev.silt.errors;

/** Columns or their types do not fit the table or the record class. */
public final class SchemaMismatchException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public SchemaMismatchException(String message) {
    super(message, null);
  }

  public SchemaMismatchException(String message, Throwable cause) {
    super(message, cause);
  }
}
