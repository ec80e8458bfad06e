package dev.silt.s3;

import dev.silt.internal.util.Failures;
import software.amazon.awssdk.core.SdkPlugin;
import software.amazon.awssdk.core.SdkServiceClientConfiguration;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * Gives a request the header that stores which know no newer checksum demand of DeleteObjects. The
 * SDK's own plugin for that is missing from the older SDK that Spark puts first on the class path.
 */
final class ContentMd5 implements SdkPlugin, ExecutionInterceptor {
  @Override
  public void configureClient(SdkServiceClientConfiguration.Builder client) {
    client.overrideConfiguration(
        client.overrideConfiguration().toBuilder().addExecutionInterceptor(this).build());
  }

  @Override
  public SdkHttpRequest modifyHttpRequest(
      Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
    ContentStreamProvider body = context.requestBody().orElseThrow().contentStreamProvider();
    String digest = Failures.io("read", "a request", () -> Md5Utils.md5AsBase64(body.newStream()));
    return context.httpRequest().copy(request -> request.putHeader("Content-MD5", digest));
  }
}
