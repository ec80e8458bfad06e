package dev.silt.errors;

/** The location holds no Delta table. */
public final class TableNotFoundException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public TableNotFoundException(String message) {
    super(message, null);
  }
}
