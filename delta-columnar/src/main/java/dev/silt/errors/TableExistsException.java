package dev.silt.errors;

/** A table is already where a new one was to be created. */
public final class TableExistsException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public TableExistsException(String message) {
    super(message, null);
  }
}
