package dev.silt.io;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;

/** An open file that is read by position. Reads may come from several threads at once. */
public interface FileInput extends Closeable {
  /** The file's location, for messages. */
  String name();

  long length();

  /** Fills the range, or throws {@link EOFException} if the file ends before it is full. */
  void read(long position, byte[] into, int offset, int length) throws IOException;

  /** Whether each read waits for a network, so that reading ahead in large pieces pays. */
  default boolean isRemote() {
    return false;
  }

  default byte[] read(long position, int length) throws IOException {
    if (position < 0 || length < 0 || position > length() - length) {
      throw new EOFException("it ends before byte " + (position + length));
    }
    byte[] bytes = new byte[length];
    read(position, bytes, 0, length);
    return bytes;
  }

  /** A file that is held in memory. */
  static FileInput of(String name, byte[] content) {
    return new FileInput() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public long length() {
        return content.length;
      }

      @Override
      public void read(long position, byte[] into, int offset, int length) throws EOFException {
        if (position > content.length - length) {
          throw new EOFException(name);
        }
        System.arraycopy(content, (int) position, into, offset, length);
      }

      @Override
      public void close() {}
    };
  }
}
