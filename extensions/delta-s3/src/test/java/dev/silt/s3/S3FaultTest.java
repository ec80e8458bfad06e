package dev.silt.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.DeltaTable;
import dev.silt.errors.CommitUnknownException;
import dev.silt.errors.DeltaException;
import dev.silt.errors.StorageException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.io.FileInput;
import dev.silt.io.FileOutput;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.services.s3.S3Client;

class S3FaultTest extends S3Fixture {
  private DeltaTable table() {
    return DeltaTable.create(folder, config).rows(items(0, 1)).execute();
  }

  /** Lets a hook answer the first so many PUTs of a commit. */
  private void onCommit(int times, Wire.Hook hook) {
    AtomicInteger left = new AtomicInteger(times);
    wire.hook =
        (request, send) ->
            request.method() == SdkHttpMethod.PUT
                    && request.encodedPath().endsWith(".json")
                    && left.getAndDecrement() > 0
                ? hook.answer(request, send)
                : send.apply(request);
  }

  private void assertRows(int count) throws IOException {
    DeltaTable table = DeltaTable.open(folder);
    assertThat(table.scan().toList()).hasSize(count);
    assertThat(table.version()).isEqualTo(count - 1);
    assertThat(Storage.of(folder).list(folder, "part")).hasSize(count);
  }

  @Test
  void a409IsTriedAgain() throws IOException {
    DeltaTable table = table();
    onCommit(5, (request, send) -> Wire.error(409, "ConditionalRequestConflict"));
    table.append(items(1, 2)).execute();
    assertRows(2);
  }

  @Test
  void a412ForOurOwnRepeatedRequestIsSuccess() throws IOException {
    DeltaTable table = table();
    onCommit(
        1,
        (request, send) -> {
          send.apply(request);
          throw new SocketTimeoutException();
        });
    assertThat(table.append(items(1, 2)).execute().version()).isEqualTo(1);
    assertRows(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInterruptDuringTheCommitLetsItFinish(boolean sent) throws IOException {
    DeltaTable table = table();
    onCommit(
        1,
        (request, send) -> {
          if (sent) {
            send.apply(request);
          }
          Thread.currentThread().interrupt();
          throw new InterruptedIOException();
        });
    long version = table.append(items(1, 2)).execute().version();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(version).isEqualTo(1);
    assertRows(2);
  }

  @Test
  void aTemporaryFolderThatTakesNoFileIsNamedWithItsSetting() throws IOException {
    DeltaTable table = table();
    String usual = System.setProperty("java.io.tmpdir", "no-such-folder");
    try {
      assertThatThrownBy(() -> table.append(items(1, 2)).execute())
          .isInstanceOf(StorageException.class)
          .hasMessageContainingAll(folder, "temporary folder no-such-folder", "-Djava.io.tmpdir");
    } finally {
      System.setProperty("java.io.tmpdir", usual);
    }
    assertRows(1);
  }

  @Test
  void aRefusedCommitIsACleanFailure() throws IOException {
    DeltaTable table = table();
    onCommit(1, (request, send) -> Wire.error(403, "AccessDenied"));
    assertThatThrownBy(() -> table.append(items(1, 2)).execute())
        .isInstanceOf(StorageException.class)
        .hasMessageContainingAll(folder, "AccessDenied");
    assertRows(1);
  }

  @Test
  void aRefusalAfterALostAnswerIsAnUnknownOutcome() throws IOException {
    DeltaTable table = table();
    onCommit(
        1,
        (request, send) -> {
          send.apply(request);
          wire.hook = (later, ignored) -> Wire.error(403, "ExpiredToken");
          throw new SocketTimeoutException();
        });
    assertThatThrownBy(() -> table.append(items(1, 2)).execute())
        .isInstanceOf(CommitUnknownException.class);
    assertThat(wire.requests.subList(wire.requests.indexOf("PUT 1.json"), wire.requests.size()))
        .noneMatch(request -> request.startsWith("POST"));
    assertRows(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 501})
  void anEndpointWithoutConditionalWritesIsRefused(int status) throws IOException {
    DeltaTable.create(folder).rows(items(0, 1)).execute();
    wire.hook =
        (request, send) -> {
          HttpExecuteResponse response = send.apply(request);
          return response.httpResponse().statusCode() == 412 ? Wire.answer(status, "") : response;
        };
    assertThatThrownBy(() -> DeltaTable.open(folder, config).append(items(1, 2)).execute())
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("If-None-Match");
    assertRows(1);
    assertThat(storage.list(folder + "/_delta_log", ""))
        .noneMatch(entry -> entry.name().startsWith("."));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMultipartUploadIsAbortedOnFailureAndInterrupt(boolean interrupt) throws IOException {
    wire.hook =
        (request, send) ->
            !interrupt
                    && request.firstMatchingRawQueryParameter("partNumber").equals(Optional.of("2"))
                ? Wire.error(403, "AccessDenied")
                : send.apply(request);
    assertThatThrownBy(
            () -> {
              try (FileOutput file = storage.create(folder + "/large")) {
                file.write(new byte[2 * S3Output.PART_BYTES + 1]);
                if (interrupt) {
                  Thread.currentThread().interrupt();
                }
                file.commit();
              }
            })
        .isInstanceOfAny(IOException.class, DeltaException.class);
    assertThat(Thread.interrupted()).isEqualTo(interrupt);
    assertThat(wire.requests).contains("POST large", "DELETE large");
    assertThat(client.listMultipartUploads(list -> list.bucket(S3Server.BUCKET)).uploads())
        .isEmpty();
    assertThat(storage.stat(folder + "/large")).isEmpty();
  }

  @Test
  void aKeyThatIsNotDeletedFailsTheVacuumByName() {
    DeltaTable table = table();
    String replaced = table.log().snapshot().files().get(0).path();
    table.overwrite(items(1, 2)).execute();
    wire.hook =
        (request, send) ->
            request.rawQueryParameters().containsKey("delete")
                ? Wire.answer(
                    200,
                    "<DeleteResult><Error><Key>"
                        + replaced
                        + "</Key><Code>AccessDenied</Code><Message>No</Message></Error></DeleteResult>")
                : send.apply(request);
    assertThatThrownBy(() -> table.vacuum().retain(Duration.ZERO).allowShortRetention().execute())
        .isInstanceOf(StorageException.class)
        .hasMessageContainingAll(replaced, "AccessDenied");
  }

  @Test
  void anObjectThatIsReplacedWhileOpenIsNotMixedWithItsSuccessor() throws IOException {
    storage.putIfAbsent(folder + "/file", new byte[1 << 20]);
    try (FileInput old = storage.open(folder + "/file");
        FileOutput fresh = storage.replace(folder + "/file")) {
      fresh.write(new byte[2 << 20]);
      fresh.commit();
      assertThatThrownBy(() -> old.read(0, 1)).isInstanceOf(NoSuchFileException.class);
    }
  }

  @Test
  void credentialsReachNoMessage() {
    try (S3Client wrong =
        S3Client.builder()
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create("test", "wrong-secret")))
            .build()) {
      assertThatThrownBy(() -> DeltaTable.open(folder, config.withStorage(new S3Storage(wrong))))
          .isInstanceOf(StorageException.class)
          .hasMessageContaining("403")
          .satisfies(
              failure ->
                  assertThat(org.assertj.core.util.Throwables.getStackTrace(failure))
                      .doesNotContain("wrong-secret"));
    }
  }
}
