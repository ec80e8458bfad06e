package dev.silt.io;

import java.io.IOException;
import java.io.OutputStream;

/** A file being written. Closing it without {@link #commit()} discards it. */
public abstract class FileOutput extends OutputStream {
  protected FileOutput() {}

  /** The file's location, for messages. */
  public abstract String name();

  /** Makes the file whole and durable under its name. */
  public abstract void commit() throws IOException;

  @Override
  public final void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public abstract void write(byte[] bytes, int offset, int length) throws IOException;
}
