package io.corral.impl.origin;

import io.corral.CacheOptions;
import io.corral.LoaderOptions;
import io.corral.impl.client.LazyClient;
import io.corral.impl.client.MalformedAnswers;
import io.corral.impl.config.Limits;
import io.corral.impl.config.UrlTemplate;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.internal.ContextInternal;

/** The HTTP client of a URL loader or writer. Use it on its context. */
final class UrlClient {
  private static final int MOST_HEADER_BYTES = 2 * Limits.TAGS_AN_ENTRY * Limits.TAG_BYTES;

  private final LoaderOptions.Url url;
  private final CacheOptions options;
  private final LazyClient client;

  UrlClient(ContextInternal context, LoaderOptions.Url url, CacheOptions options) {
    this.url = url;
    this.options = options;
    this.client =
        new LazyClient(
            context.owner(),
            new HttpClientOptions()
                .setMaxHeaderSize(MOST_HEADER_BYTES)
                .setDecompressionSupported(true),
            new PoolOptions().setHttp1MaxSize(options.getMaxConcurrentLoads()));
  }

  /** Gets a connection for a request about the key, which is yet to be sent. */
  Future<HttpClientRequest> open(HttpMethod method, String key) {
    RequestOptions request =
        new RequestOptions()
            .setMethod(method)
            .setAbsoluteURI(UrlTemplate.expand(url.url(), key))
            .setFollowRedirects(false)
            .setConnectTimeout(options.getLoadTimeout().toMillis());
    url.headers().forEach(request::putHeader);
    return client.get().request(request).onSuccess(MalformedAnswers::keepOutOfTheLog);
  }

  static Throwable withoutQuotation(Throwable failure) {
    return MalformedAnswers.withoutQuotation(failure, "the origin's answer");
  }
}
