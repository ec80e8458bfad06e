package dev.silt.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;

/** The SDK's HTTP client, on which a test can count, delay and answer requests. */
final class Wire implements SdkHttpClient {
  final List<String> requests = new CopyOnWriteArrayList<>();
  final AtomicInteger mostAtOnce = new AtomicInteger();
  final AtomicLong bytes = new AtomicLong();
  volatile long delayMillis;
  volatile Hook hook = (request, send) -> send.apply(request);

  private final SdkHttpClient real = Apache5HttpClient.create();
  private final AtomicInteger underWay = new AtomicInteger();

  /** Answers a request, perhaps by sending it or another to the server. */
  interface Hook {
    HttpExecuteResponse answer(SdkHttpRequest request, Send send) throws IOException;
  }

  interface Send {
    HttpExecuteResponse apply(SdkHttpRequest request) throws IOException;
  }

  static HttpExecuteResponse answer(int status, String body) {
    return HttpExecuteResponse.builder()
        .response(SdkHttpResponse.builder().statusCode(status).build())
        .responseBody(AbortableInputStream.create(new ByteArrayInputStream(body.getBytes(UTF_8))))
        .build();
  }

  static HttpExecuteResponse error(int status, String code) {
    return answer(
        status, "<Error><Code>" + code + "</Code><Message>" + code + "</Message></Error>");
  }

  void reset() {
    requests.clear();
    mostAtOnce.set(0);
    bytes.set(0);
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return new ExecutableHttpRequest() {
      @Override
      public HttpExecuteResponse call() throws IOException {
        requests.add(
            request.httpRequest().method()
                + " "
                + request.httpRequest().encodedPath().replaceFirst(".*/0*", ""));
        mostAtOnce.accumulateAndGet(underWay.incrementAndGet(), Math::max);
        try {
          LockSupport.parkNanos(delayMillis * 1_000_000);
          HttpExecuteResponse response =
              hook.answer(
                  request.httpRequest(),
                  sent ->
                      real.prepareRequest(
                              HttpExecuteRequest.builder()
                                  .request(sent)
                                  .contentStreamProvider(
                                      request.contentStreamProvider().orElse(null))
                                  .build())
                          .call());
          bytes.addAndGet(
              Long.parseLong(
                  response.httpResponse().firstMatchingHeader("Content-Length").orElse("0")));
          return response;
        } finally {
          underWay.decrementAndGet();
        }
      }

      @Override
      public void abort() {}
    };
  }

  @Override
  public void close() {
    real.close();
  }
}
