package io.corral.impl.client;

import io.corral.impl.tls.HostCheck;
import io.corral.impl.vertx.HeapBodies;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.PoolOptions;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/1.1 client whose connections have an {@link AnswerDecoder}. It is made at first use,
 * since a client dies with the context that made it.
 */
public final class LazyClient {
  /** Below the 5 s after which many servers close an idle connection, perhaps under a request. */
  private static final int KEEP_ALIVE_SECONDS = 4;

  private final Vertx vertx;
  private final HttpClientOptions http;
  private final PoolOptions pool;
  private @Nullable HttpClient client;

  public LazyClient(Vertx vertx, HttpClientOptions http, PoolOptions pool) {
    this.vertx = vertx;
    this.http = new HttpClientOptions(http).setKeepAliveTimeout(KEEP_ALIVE_SECONDS);
    this.http.setTrustOptions(HostCheck.around(http.getTrustOptions(), null));
    this.pool = pool;
  }

  /** Call it only on the context that is to own the client. */
  public HttpClient get() {
    if (client == null) {
      client =
          vertx
              .httpClientBuilder()
              .with(http)
              .with(pool)
              .withConnectHandler(this::onConnected)
              .build();
    }
    return client;
  }

  private void onConnected(HttpConnection connection) {
    AnswerDecoder.install(connection, http.getMaxHeaderSize());
    HeapBodies.install(connection);
    Internals.readOnceATurn(connection);
  }
}
