package dev.silt.internal.state;

import dev.silt.errors.DeltaException;

/** What a table remembers does not fit its definition or its sources any more. */
public final class StaleProgressException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public StaleProgressException(String cause) {
    super(cause + " Refresh the table fully, which reads its sources again.", null);
  }
}
