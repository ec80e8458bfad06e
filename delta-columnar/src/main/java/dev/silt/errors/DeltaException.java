package dev.silt.errors;

import org.jspecify.annotations.Nullable;

/** The root of every failure. Its message gives the table or file, the cause and the way out. */
public abstract class DeltaException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private String subject = "";

  protected DeltaException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /**
   * Names what failed, for a failure raised by code that does not know the table. The first subject
   * wins, as it is the nearest.
   */
  public final DeltaException about(String subject) {
    if (this.subject.isEmpty()) {
      this.subject = subject + ": ";
    }
    return this;
  }

  /** Puts the place that led to the failure, such as a line of a script, before its subject. */
  public final DeltaException within(String place) {
    subject = place + ": " + subject;
    return this;
  }

  @Override
  public final String getMessage() {
    return subject + super.getMessage();
  }
}
