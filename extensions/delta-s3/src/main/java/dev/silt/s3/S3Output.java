package dev.silt.s3;

import dev.silt.errors.DeltaException;
import dev.silt.errors.StorageException;
import dev.silt.internal.table.Upkeep;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileOutput;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * An object being written: one PUT if it is small, else a multipart upload. The parts wait in
 * temporary files, since a write may have a hundred objects open.
 */
final class S3Output extends FileOutput {
  static final int PART_BYTES = 16 << 20;
  private static final int PARTS_UNDER_WAY = 2;

  private final S3Path path;
  private final List<FutureTask<CompletedPart>> parts = new ArrayList<>();
  private @Nullable FileChannel buffer;
  private @Nullable String upload;
  private volatile boolean done;

  S3Output(S3Path path) {
    this.path = path;
  }

  @Override
  public String name() {
    return path.location();
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int at = 0; at < length; ) {
      FileChannel part;
      try {
        part = buffer == null ? newBuffer() : buffer;
        buffer = part;
        at += part.write(ByteBuffer.wrap(bytes, offset + at, Math.min(length - at, 1 << 20)));
      } catch (IOException e) {
        throw Failures.isInterrupt(e)
            ? Workers.interrupted()
            : new StorageException(
                "Cannot keep %s in the temporary folder %s until it is sent: %s. Free some space there, or start Java with -Djava.io.tmpdir=FOLDER."
                    .formatted(name(), temporaryFolder(), e),
                e);
      }
      if (part.position() >= PART_BYTES) {
        sendPart(part);
      }
    }
  }

  private static Path temporaryFolder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  private static FileChannel newBuffer() throws IOException {
    return FileChannel.open(
        Files.createTempFile(temporaryFolder(), "silt-", ".part"),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  private void sendPart(FileChannel part) throws IOException {
    if (upload == null) {
      upload =
          path.call(
                  s3 ->
                      s3.createMultipartUpload(
                          create -> create.bucket(path.bucket()).key(path.key())))
              .uploadId();
    }
    if (parts.size() >= PARTS_UNDER_WAY) {
      Workers.REMOTE.await(parts.get(parts.size() - PARTS_UNDER_WAY));
    }
    int number = parts.size() + 1;
    String id = upload;
    buffer = null;
    parts.add(
        Workers.REMOTE.start(
            () -> {
              try (part) {
                if (done) {
                  throw new IOException("the upload was given up");
                }
                RequestBody body = body(part);
                String tag =
                    path.call(
                            s3 ->
                                s3.uploadPart(
                                    put ->
                                        put.bucket(path.bucket())
                                            .key(path.key())
                                            .uploadId(id)
                                            .partNumber(number),
                                    body))
                        .eTag();
                return CompletedPart.builder().partNumber(number).eTag(tag).build();
              } catch (IOException e) {
                throw Failures.of("write", name(), e);
              }
            }));
  }

  /** The SDK reads a body again for each attempt, and closes it each time. */
  private static RequestBody body(FileChannel part) throws IOException {
    return RequestBody.fromContentProvider(
        () -> {
          try {
            return new BufferedInputStream(Channels.newInputStream(part.position(0)), 1 << 16) {
              @Override
              public void close() {}
            };
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        part.size(),
        "application/octet-stream");
  }

  @Override
  public void commit() throws IOException {
    if (upload == null) {
      RequestBody body = buffer == null ? RequestBody.empty() : body(buffer);
      path.call(s3 -> s3.putObject(put -> put.bucket(path.bucket()).key(path.key()), body));
    } else {
      if (buffer != null) {
        sendPart(buffer);
      }
      List<CompletedPart> sent = parts.stream().map(Workers.REMOTE::await).toList();
      path.call(
          s3 ->
              s3.completeMultipartUpload(
                  end ->
                      end.bucket(path.bucket())
                          .key(path.key())
                          .uploadId(upload)
                          .multipartUpload(all -> all.parts(sent))));
      upload = null;
    }
    close();
  }

  @Override
  public void close() {
    done = true;
    if (buffer != null) {
      Failures.closeQuietly(buffer);
    }
    if (upload != null) {
      Workers.despiteInterrupt(() -> Upkeep.quietly(name(), this::abort));
      upload = null;
    }
  }

  /** A part that is still under way could outlive the abort, so those are waited for. */
  private void abort() {
    for (FutureTask<CompletedPart> part : parts) {
      try {
        Workers.REMOTE.await(part);
      } catch (DeltaException expected) {
        // The caller already has the failure that ended the upload.
      }
    }
    path.client()
        .abortMultipartUpload(
            abort -> abort.bucket(path.bucket()).key(path.key()).uploadId(upload));
  }
}
