package dev.silt.errors;

/** The table has no such version or time, or its log or files were cleaned up. */
public final class VersionNotFoundException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public VersionNotFoundException(String message) {
    super(message, null);
  }
}
