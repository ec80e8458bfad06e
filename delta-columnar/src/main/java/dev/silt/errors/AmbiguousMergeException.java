package dev.silt.errors;

/** Several source rows of a MERGE match one target row. */
public final class AmbiguousMergeException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public AmbiguousMergeException(String message) {
    super(message, null);
  }
}
