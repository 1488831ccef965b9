package io.corral.impl.client;

import io.vertx.core.http.HttpClientRequest;

/** The HTTP decoder's failures quote the answer, which may repeat a URL or a token. */
public final class MalformedAnswers {
  private MalformedAnswers() {}

  /** The request fails with the connection. Without a handler, Vert.x would log the cause too. */
  public static void keepOutOfTheLog(HttpClientRequest request) {
    request.connection().exceptionHandler(reported -> {});
  }

  /**
   * Rewords a failure of the decoder, and returns any other as it is.
   *
   * @param answer what the message calls it, such as "the origin's answer"
   */
  public static Throwable withoutQuotation(Throwable failure, String answer) {
    return failure instanceof IllegalArgumentException
        ? new IllegalStateException(answer + " is not well-formed HTTP")
        : failure;
  }
}
