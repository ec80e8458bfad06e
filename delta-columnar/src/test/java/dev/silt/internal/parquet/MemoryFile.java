package dev.silt.internal.parquet;

import dev.silt.io.FileInput;
import dev.silt.io.FileOutput;
import java.io.ByteArrayOutputStream;

/** A file that is written to memory. */
final class MemoryFile extends FileOutput {
  private final ByteArrayOutputStream content = new ByteArrayOutputStream();

  FileInput input() {
    return FileInput.of(name(), content.toByteArray());
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public void commit() {}

  @Override
  public void write(byte[] bytes, int offset, int length) {
    content.write(bytes, offset, length);
  }
}
