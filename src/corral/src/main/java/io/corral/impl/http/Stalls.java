package io.corral.impl.http;

import io.corral.impl.config.Sizes;
import io.corral.impl.vertx.HeapBodies;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.time.Duration;
import java.util.Map;

/** What a client costs while it waits, and what becomes of one that does not read its answers. */
public final class Stalls {
  /** For so long it may read nothing. */
  public static final Duration LONGEST = Duration.ofSeconds(30);

  /** About what a request with an ordinary head holds while it waits, with its connection. */
  public static final int WAITING_REQUEST_BYTES = (int) (8 * Sizes.KB);

  /** What a parsed header takes besides its text. */
  private static final int BYTES_A_HEADER = 128;

  /** A head's text is held as strings, and in the decoder's buffer. */
  private static final int COPIES_OF_A_HEAD = 2;

  /** Enough for a browser's, with few cookies. */
  private static final int ORDINARY_HEAD_BYTES = (int) (4 * Sizes.KB);

  private Stalls() {}

  /** About what the request holds while it waits. */
  public static int costOf(HttpServerRequest request) {
    int text = request.uri().length();
    int headers = 0;
    for (Map.Entry<String, String> header : request.headers()) {
      text += header.getKey().length() + header.getValue().length();
      headers++;
    }
    return WAITING_REQUEST_BYTES + excessOf(text, headers);
  }

  /** About what a parsed head holds, given its length and the number of its headers. */
  public static int sizeOfHead(int text, int headers) {
    return COPIES_OF_A_HEAD * text + BYTES_A_HEADER * headers;
  }

  /** How much more such a head holds than an ordinary one, or 0. */
  public static int excessOf(int text, int headers) {
    return Math.max(0, sizeOfHead(text, headers) - ORDINARY_HEAD_BYTES);
  }

  /** Call it before a request may wait, so that nothing leaks if its connection is then closed. */
  public static void prepareFor(HttpServerRequest request) {
    if (isHttp1(request)) {
      Internals.onEventLoopOf(request.connection(), () -> HeapBodies.install(request.connection()));
    }
  }

  /** Succeeds at once, since a future that waited for the write would hold the whole request. */
  public static Future<Void> endSmall(HttpServerRequest request, byte[] body) {
    // Over HTTP/2, even an empty buffer would be compressed into a body.
    if (body.length == 0 || request.method().equals(HttpMethod.HEAD)) {
      request.response().end();
    } else {
      request.response().end(Buffer.buffer(body));
    }
    return Future.succeededFuture();
  }

  /**
   * The bytes of earlier answers that hold this request's up, since a client may send request after
   * request and read nothing. {@code writeQueueFull} does not tell: it counts only later writes.
   */
  public static long unsentBefore(HttpServerRequest request) {
    return isHttp1(request) ? Internals.backlogOf(request.connection()) : 0;
  }

  /** It looks in a later turn, since a socket cannot be flushed from within its own write. */
  public static void dropIfStillBehind(HttpServerRequest request) {
    Internals.channelOf(request.connection())
        .eventLoop()
        .execute(
            () -> {
              if (unsentBefore(request) > 0) {
                drop(request);
              }
            });
  }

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
  private static boolean isHttp1(HttpServerRequest request) {
    return request.version() == HttpVersion.HTTP_1_1 || request.version() == HttpVersion.HTTP_1_0;
  }
}
