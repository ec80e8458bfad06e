package dev.silt.internal.model;

import java.io.Serializable;

/** A condition that the rows of a dataset should meet. NULL breaks it. */
public record Expectation(String dataset, String name, String condition, Action action)
    implements Serializable {
  /** What becomes of a row that breaks it. */
  public enum Action {
    KEEP,
    DROP,
    FAIL
  }
}
