package dev.silt.errors;

/** Storage failed in a way that leaves open whether the commit landed. No file was deleted. */
public final class CommitUnknownException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public CommitUnknownException(String message, Throwable cause) {
    super(message, cause);
  }
}
