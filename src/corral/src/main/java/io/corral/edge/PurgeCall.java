package io.corral.edge;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.client.HeaderValues;
import io.corral.impl.client.MalformedAnswers;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One HTTP request to purge. No failure shows a header or a body, which may echo the token. */
final class PurgeCall {
  private static final long TIMEOUT_MILLIS = 8000;
  private static final int MOST_REPLY_BYTES = 1 << 20;

  private final RequestOptions request;

  PurgeCall(HttpMethod method, String url) {
    request =
        new RequestOptions()
            .setMethod(method)
            .setAbsoluteURI(url)
            .setFollowRedirects(false)
            .setTimeout(TIMEOUT_MILLIS);
  }

  PurgeCall header(String name, String value) {
    request.putHeader(name, value);
    return this;
  }

  /** Returns the body of a 2xx. */
  Future<Buffer> send(HttpClient client, @Nullable JsonObject body) {
    if (body != null) {
      request.putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
    }
    return client
        .request(request)
        .compose(open -> exchange(open, body))
        .recover(failure -> failedFuture(MalformedAnswers.withoutQuotation(failure, "its answer")));
  }

  private static Future<Buffer> exchange(HttpClientRequest request, @Nullable JsonObject body) {
    MalformedAnswers.keepOutOfTheLog(request);
    return (body == null ? request.send() : request.send(body.toBuffer())).compose(PurgeCall::read);
  }

  private static Future<Buffer> read(HttpClientResponse response) {
    Buffer body = Buffer.buffer();
    response.handler(
        chunk -> {
          if (body.appendBuffer(chunk).length() > MOST_REPLY_BYTES) {
            response.request().reset();
          }
        });
    return response
        .end()
        .compose(
            ended ->
                response.statusCode() / 100 == 2
                    ? succeededFuture(body)
                    : failedFuture(failureOf(response)));
  }

  private static RuntimeException failureOf(HttpClientResponse response) {
    Duration pause = HeaderValues.retryAfter(response.headers()).orElse(Duration.ZERO);
    return !pause.isZero() || response.statusCode() == 429
        ? new Edge.Throttled(pause)
        : new IllegalStateException("it answered " + response.statusCode());
  }
}
