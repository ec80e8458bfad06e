package dev.silt.errors;

/** The table or file needs a feature that Silt does not honour. The message names it. */
public final class UnsupportedFeatureException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public UnsupportedFeatureException(String message) {
    super(message, null);
  }
}
