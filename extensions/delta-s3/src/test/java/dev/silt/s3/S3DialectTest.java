package dev.silt.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.S3Client;

/** What some stores demand or lack, and the test server does not. */
class S3DialectTest extends S3Fixture {
  @Test
  void deletingCarriesContentMd5() throws IOException {
    storage.putIfAbsent(folder + "/ü", new byte[1]);
    // The server checks that the digest is right.
    wire.hook =
        (request, send) ->
            request.rawQueryParameters().containsKey("delete")
                    && request.firstMatchingHeader("Content-MD5").isEmpty()
                ? Wire.error(400, "MissingContentMD5")
                : send.apply(request);
    storage.delete(List.of(folder + "/ü"));
    assertThat(storage.list(folder, "")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tables--usw2-az1--x-s3", "point--usw2-az1--xa-s3"})
  void aDirectoryBucketIsListedWholeAndSortedHere(String bucket) throws IOException {
    List<Optional<String>> starts = new ArrayList<>();
    wire.hook =
        (request, send) -> {
          starts.add(request.firstMatchingRawQueryParameter("start-after"));
          return Wire.answer(
              200,
              request.rawQueryParameters().containsKey("continuation-token")
                  ? page("", "b", "e")
                  : page(
                      "<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>",
                      "d",
                      "a",
                      "c"));
        };
    try (S3Client express =
        S3Client.builder().httpClient(wire).disableS3ExpressSessionAuth(true).build()) {
      assertThat(new S3Storage(express).list("s3://" + bucket + "/t", "b"))
          .map(Storage.Entry::name)
          .containsExactly("b", "c", "d", "e");
    }
    assertThat(starts).containsExactly(Optional.empty(), Optional.empty());
  }

  private static String page(String more, String... names) {
    StringBuilder page = new StringBuilder("<ListBucketResult>" + more);
    for (String name : names) {
      page.append(
          "<Contents><Key>t/%s</Key><Size>1</Size><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>"
              .formatted(name));
    }
    return page + "</ListBucketResult>";
  }
}
