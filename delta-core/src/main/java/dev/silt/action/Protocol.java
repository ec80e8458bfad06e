package dev.silt.action;

import java.util.List;

/**
 * What a client must support to read and to write the table. The feature lists count only at reader
 * version 3 and writer version 7.
 */
public record Protocol(
    int minReaderVersion,
    int minWriterVersion,
    List<String> readerFeatures,
    List<String> writerFeatures)
    implements Action {
  /** The reader version from which features are listed by name. */
  public static final int READER_FEATURES = 3;

  /** The writer version from which features are listed by name. */
  public static final int WRITER_FEATURES = 7;

  /** What a new table has if it needs nothing more. */
  public static final Protocol BASIC = new Protocol(1, 2, List.of(), List.of());
}
