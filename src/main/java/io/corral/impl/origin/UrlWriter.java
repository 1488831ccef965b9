package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.LoaderOptions;
import io.corral.WriteRejectedException;
import io.corral.impl.cache.Content;
import io.corral.impl.write.Change;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.internal.ContextInternal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Writes with an HTTP PUT or DELETE each. No failure shows the URL or a header. */
final class UrlWriter implements ContextSink.Code {
  private final ContextInternal context;
  private final UrlClient client;
  private final long timeoutMillis;

  UrlWriter(
      ContextInternal context, LoaderOptions.Url url, CacheOptions options, long timeoutMillis) {
    this.context = context;
    this.client = new UrlClient(context, url, options);
    this.timeoutMillis = timeoutMillis;
  }

  @Override
  public Future<Map<Change, Throwable>> write(List<Change> changes, BooleanSupplier mayStart) {
    Map<Change, Throwable> failures = new HashMap<>();
    List<Future<Void>> writes = new ArrayList<>();
    for (Change change : changes) {
      writes.add(
          write(change, mayStart)
              .otherwise(
                  failure -> {
                    failures.put(change, failure);
                    return null;
                  }));
    }
    return Future.all(writes).map(failures);
  }

  private Future<Void> write(Change change, BooleanSupplier mayStart) {
    try {
      return client
          .open(change.content() == null ? HttpMethod.DELETE : HttpMethod.PUT, change.key())
          .compose(request -> exchange(request, change, mayStart));
    } catch (CorralException badKey) {
      return failedFuture(new WriteRejectedException(badKey));
    }
  }

  private Future<Void> exchange(
      HttpClientRequest request, Change change, BooleanSupplier mayStart) {
    // Its failures reach the future. Without a handler, a reset before sending is logged as well.
    request.exceptionHandler(reported -> {});
    long timer = context.setTimer(timeoutMillis, id -> request.reset());
    return succeededFuture(request)
        .compose(open -> send(open, change, mayStart))
        .compose(response -> response.handler(ignored -> {}).end().map(response.statusCode()))
        .andThen(ended -> context.owner().cancelTimer(timer))
        .onFailure(failure -> request.reset())
        .compose(
            UrlWriter::interpret, failure -> failedFuture(UrlClient.withoutQuotation(failure)));
  }

  private static Future<HttpClientResponse> send(
      HttpClientRequest request, Change change, BooleanSupplier mayStart) {
    Content content = change.content();
    request.putHeader("Idempotency-Key", change.id());
    // Only now: the wait for a connection may have been long.
    ContextSink.check(mayStart);
    return content == null
        ? request.send()
        : request
            .putHeader(HttpHeaders.CONTENT_TYPE, content.mediaType())
            .send(Buffer.buffer(content.bytes()));
  }

  private static Future<Void> interpret(int status) {
    String answer = "the origin answered " + status;
    if (DeclaredWriter.isFinal(status)) {
      return failedFuture(new WriteRejectedException(answer));
    }
    return status / 100 == 2 ? succeededFuture() : failedFuture(answer);
  }
}
