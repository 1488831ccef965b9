package io.corral.impl.origin;

import io.corral.CacheOptions;
import io.corral.LoaderOptions;
import io.corral.impl.config.Limits;
import io.corral.impl.config.UrlTemplate;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.internal.ContextInternal;
import org.jspecify.annotations.Nullable;

/** The HTTP client of a URL loader or writer. Use it on its context. */
final class UrlClient {
  /** Below the 5 s after which many servers close an idle connection, perhaps under a request. */
  private static final int KEEP_ALIVE_SECONDS = 4;

  private static final int MOST_HEADER_BYTES = 2 * Limits.TAGS_AN_ENTRY * Limits.TAG_BYTES;

  private final ContextInternal context;
  private final LoaderOptions.Url url;
  private final CacheOptions options;
  private @Nullable HttpClient client;

  UrlClient(ContextInternal context, LoaderOptions.Url url, CacheOptions options) {
    this.context = context;
    this.url = url;
    this.options = options;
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
    // The request fails with the connection. Without a handler, Vert.x would log the cause too.
    return client()
        .request(request)
        .onSuccess(open -> open.connection().exceptionHandler(reported -> {}));
  }

  /** Rewords the HTTP decoder's failures. They quote the answer, which may repeat the URL. */
  static Throwable withoutQuotation(Throwable failure) {
    return failure instanceof IllegalArgumentException
        ? new IllegalStateException("the origin's answer is not well-formed HTTP")
        : failure;
  }

  /** Made at first use, on the context: a client dies with the context that made it. */
  private HttpClient client() {
    if (client == null) {
      HttpClientOptions http =
          new HttpClientOptions()
              .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
              .setMaxHeaderSize(MOST_HEADER_BYTES)
              .setDecompressionSupported(true);
      PoolOptions pool = new PoolOptions().setHttp1MaxSize(options.getMaxConcurrentLoads());
      client = context.owner().createHttpClient(http, pool);
    }
    return client;
  }
}
