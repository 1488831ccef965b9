package io.corral.impl.web;

import io.corral.ErrorCode;
import io.corral.impl.http.Downstream;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** An error as RFC 9457 has it. Its code is an {@link ErrorCode}, or one that only HTTP needs. */
public record Problem(int status, String code, String detail) {

  private static final String MEDIA_TYPE = "application/problem+json";

  public static Problem of(ErrorCode code, String detail) {
    return new Problem(code.status(), code.name(), detail);
  }

  static Problem forbidden(String detail) {
    return new Problem(403, "FORBIDDEN", detail);
  }

  static Problem unknownRoute(String detail) {
    return new Problem(404, "UNKNOWN_ROUTE", detail);
  }

  static Problem methodNotAllowed(String detail) {
    return new Problem(405, "METHOD_NOT_ALLOWED", detail);
  }

  static Problem internal() {
    return new Problem(500, "INTERNAL", "the node failed unexpectedly; its log has the cause");
  }

  /** Null if the body is not one that {@link #send} wrote, such as a proxy's error page. */
  public static @Nullable Problem parse(int status, String body) {
    try {
      JsonObject json = new JsonObject(body);
      return json.getValue("code") instanceof String code
              && json.getValue("detail") instanceof String detail
          ? new Problem(status, code, detail)
          : null;
    } catch (DecodeException notJson) {
      return null;
    }
  }

  public Future<Void> send(HttpServerResponse response) {
    if (response.headWritten() || response.closed()) {
      return Future.succeededFuture();
    }
    return response
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, MEDIA_TYPE)
        .putHeader(HttpHeaders.CACHE_CONTROL, Downstream.UNSTORABLE)
        .end(body());
  }

  Buffer body() {
    String title = HttpResponseStatus.valueOf(status).reasonPhrase();
    JsonObject body =
        JsonObject.of("title", title, "status", status, "code", code, "detail", detail);
    return Buffer.buffer(body.encode() + "\n");
  }
}
