package io.corral.impl.client;

import io.vertx.core.http.HttpClientRequest;

/** Says whose answer was at fault. No message quotes it, since it may repeat a URL or a token. */
public final class MalformedAnswers {
  /** What {@link AnswerDecoder} has found. */
  static final class Fault extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String finding;

    /** With the rest of a sentence about the answer, such as "broke off". */
    Fault(String finding) {
      super("the answer " + finding, null, false, false);
      this.finding = finding;
    }
  }

  private MalformedAnswers() {}

  /** The request fails with the connection. Without a handler, Vert.x would log the cause too. */
  public static void keepOutOfTheLog(HttpClientRequest request) {
    request.exceptionHandler(reported -> {}).connection().exceptionHandler(reported -> {});
  }

  /**
   * Rewords a failure of the decoder, and returns any other as it is.
   *
   * @param answer what the message calls it, such as "the origin's answer"
   */
  public static Throwable withoutQuotation(Throwable failure, String answer) {
    if (failure instanceof Fault fault) {
      return new IllegalStateException(answer + " " + fault.finding);
    }
    // An edge may be handed a client that has Netty's own decoder.
    return failure instanceof IllegalArgumentException
        ? new IllegalStateException(answer + " is not well-formed HTTP")
        : failure;
  }
}
