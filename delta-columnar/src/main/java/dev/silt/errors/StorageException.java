package dev.silt.errors;

/** The file system or object store failed. */
public final class StorageException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public StorageException(String message) {
    super(message, null);
  }

  public StorageException(String message, Throwable cause) {
    super(message, cause);
  }
}
