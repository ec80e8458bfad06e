package dev.silt.errors;

/** A concurrent commit invalidated the operation. Nothing changed; run it again. */
public final class ConflictException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public ConflictException(String message) {
    super(message, null);
  }
}
