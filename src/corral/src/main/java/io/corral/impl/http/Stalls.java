package io.corral.impl.http;

import io.corral.impl.config.Sizes;
import io.corral.impl.vertx.Internals;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.time.Duration;

/** What a client costs while it waits, and what becomes of one that does not read its answers. */
public final class Stalls {
  /** For so long it may read nothing. */
  public static final Duration LONGEST = Duration.ofSeconds(30);

  /** About what a request holds while it waits, with its connection. */
  public static final int WAITING_REQUEST_BYTES = (int) (8 * Sizes.KB);

  private Stalls() {}

  /**
   * Frees what is waiting to be written. Closing the connection in the usual way would wait for
   * that.
   */
  public static void drop(HttpServerRequest request) {
    if (isHttp1(request)) {
      Internals.abort(request.connection());
    } else {
      request.response().reset();
    }
  }

  /** Later versions have many requests under way on one connection, and stop each on its own. */
  public static boolean isHttp1(HttpServerRequest request) {
    return request.version() == HttpVersion.HTTP_1_1 || request.version() == HttpVersion.HTTP_1_0;
  }
}
