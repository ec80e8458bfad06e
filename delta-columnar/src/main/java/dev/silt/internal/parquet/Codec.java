package dev.silt.internal.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.silt.errors.StorageException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.TemporaryFolder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/** The compression codecs of Parquet pages. */
public enum Codec {
  UNCOMPRESSED,
  SNAPPY,
  GZIP,
  /** LZ4 blocks in Hadoop's frames. Some old writers left the frames out. */
  LZ4,
  LZ4_RAW,
  ZSTD,
  /** Only read, since Spark cannot read it. */
  BROTLI;

  /** Speed matters more here than the few percent that higher levels save. */
  private static final int ZSTD_LEVEL = 1;

  /** The codec to write with, by a name such as {@code zstd} or {@code none}. */
  public static Codec named(String name) {
    for (Codec codec : values()) {
      if (codec != BROTLI
          && codec.name().equalsIgnoreCase(name.equalsIgnoreCase("none") ? "uncompressed" : name)) {
        return codec;
      }
    }
    throw new UnsupportedFeatureException(
        "The compression codec %s is not supported. Use zstd, snappy, gzip, lz4, lz4_raw or uncompressed."
            .formatted(name));
  }

  /** The codec that a column chunk names. */
  static Codec of(CompressionCodec stored) {
    if (stored == CompressionCodec.LZO) {
      throw new UnsupportedFeatureException(
          "The file is compressed with LZO, which is not supported. Write it again with zstd or snappy.");
    }
    return valueOf(stored.name());
  }

  /** Whether every Delta engine reads the codec. */
  static boolean isPortable(CompressionCodec stored) {
    return stored != CompressionCodec.LZO && stored != CompressionCodec.BROTLI;
  }

  CompressionCodec thrift() {
    return CompressionCodec.valueOf(name());
  }

  /** Appends the compressed form of {@code page} to {@code out}. */
  void compress(ByteSink page, ByteSink out) throws IOException {
    try {
      pack(page, out);
    } catch (LinkageError | SnappyError e) {
      throw cannotLoad(e);
    }
  }

  private void pack(ByteSink page, ByteSink out) throws IOException {
    int length = page.size();
    // Snappy alone may grow data by more than a small fraction.
    int room = length + length / (this == SNAPPY ? 5 : 128) + 1024;
    byte[] into = out.reserve(room);
    int at = out.size();
    switch (this) {
      case UNCOMPRESSED -> out.write(page.array(), 0, length);
      case SNAPPY -> out.advance(Snappy.compress(page.array(), 0, length, into, at));
      case ZSTD ->
          out.advance(
              (int) Zstd.compressByteArray(into, at, room, page.array(), 0, length, ZSTD_LEVEL));
      case LZ4_RAW ->
          out.advance(
              LZ4Factory.safeInstance()
                  .fastCompressor()
                  .compress(page.array(), 0, length, into, at));
      case LZ4 -> {
        // Hadoop's reader takes blocks of up to 256 KiB.
        for (int from = 0, block = 1 << 17; from < length; from += block) {
          byte[] packed =
              LZ4Factory.safeInstance()
                  .fastCompressor()
                  .compress(page.array(), from, Math.min(block, length - from));
          out.writeInt(Integer.reverseBytes(Math.min(block, length - from)));
          out.writeInt(Integer.reverseBytes(packed.length));
          out.write(packed, 0, packed.length);
        }
      }
      case GZIP -> {
        try (OutputStream gzip = new GZIPOutputStream(out)) {
          gzip.write(page.array(), 0, length);
        }
      }
      case BROTLI -> throw new IllegalStateException("Brotli is only read");
    }
  }

  /**
   * Makes sure that a page's bytes can give the size that its header claims, before that much
   * memory is taken.
   */
  void checkSize(byte[] from, int start, int length, int size) {
    if (size <= Math.max(4 << 20, 32L * length)) {
      return;
    }
    if (this != ZSTD && this != GZIP && this != BROTLI) {
      if ((this == LZ4 || this == LZ4_RAW) && size <= 256L * length) {
        return;
      }
      throw new IllegalArgumentException("a page does not have the size that its header gives");
    }
    try (InputStream plain = stream(from, start, length)) {
      plain.skipNBytes(size);
    } catch (IOException e) {
      throw new IllegalArgumentException("a page does not have the size that its header gives", e);
    } catch (LinkageError e) {
      throw cannotLoad(e);
    }
  }

  private InputStream stream(byte[] from, int start, int length) throws IOException {
    InputStream stored = new ByteArrayInputStream(from, start, length);
    return switch (this) {
      case ZSTD -> new ZstdInputStreamNoFinalizer(stored);
      case BROTLI -> new BrotliInputStream(stored);
      default -> new GZIPInputStream(stored);
    };
  }

  /** Fills exactly {@code size} bytes of {@code into}, or throws an unchecked exception. */
  void decompress(byte[] from, int start, int length, byte[] into, int at, int size) {
    try {
      long produced =
          switch (this) {
            case UNCOMPRESSED -> {
              System.arraycopy(from, start, into, at, Math.min(length, size));
              yield length;
            }
            // The native code trusts the length in the data.
            case SNAPPY ->
                Snappy.uncompressedLength(from, start, length) == size
                    ? Snappy.uncompress(from, start, length, into, at)
                    : -1;
            case ZSTD -> Zstd.decompressByteArray(into, at, size, from, start, length);
            case LZ4_RAW -> lz4(from, start, length, into, at, size);
            case LZ4 -> framedLz4(from, start, length, into, at, size);
            case GZIP, BROTLI -> {
              try (InputStream plain = stream(from, start, length)) {
                yield plain.readNBytes(into, at, size) + Math.max(plain.read() + 1, 0);
              }
            }
          };
      if (produced != size) {
        throw new IllegalArgumentException("a page does not have the size that its header gives");
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("a page does not decompress", e);
    } catch (LinkageError | SnappyError e) {
      throw cannotLoad(e);
    }
  }

  private StorageException cannotLoad(Error cause) {
    return this == SNAPPY
        ? TemporaryFolder.cannotLoadSnappy(cause)
        : TemporaryFolder.cannotLoadZstd(cause);
  }

  private static int lz4(byte[] from, int start, int length, byte[] into, int at, int size) {
    return LZ4Factory.safeInstance()
        .safeDecompressor()
        .decompress(from, start, length, into, at, size);
  }

  private static int framedLz4(byte[] from, int start, int length, byte[] into, int at, int size) {
    ByteBuffer frames = ByteBuffer.wrap(from, start, length);
    if (length < 8
        || Integer.compareUnsigned(frames.getInt(start), size) > 0
        || Integer.compareUnsigned(frames.getInt(start + 4), length - 8) > 0) {
      return lz4(from, start, length, into, at, size);
    }
    int produced = 0;
    while (frames.hasRemaining()) {
      for (int end = produced + frames.getInt(); produced < end; ) {
        int packed = frames.getInt();
        produced += lz4(from, frames.position(), packed, into, at + produced, size - produced);
        frames.position(frames.position() + packed);
      }
    }
    return produced;
  }
}
