package dev.silt.errors;

/** The thread was interrupted. Its interrupt flag is still set. */
public final class OperationInterruptedException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public OperationInterruptedException(String message) {
    super(message, null);
  }
}
