package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.LoaderOptions;
import io.corral.WriteMode;
import io.corral.WriteRejectedException;
import io.corral.WriterOptions;
import io.corral.impl.client.HeaderValues;
import io.corral.impl.config.Durations;
import io.corral.impl.value.Content;
import io.corral.impl.write.Change;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Writes with an HTTP PUT or DELETE each. No failure shows the URL or a header. */
final class UrlWriter implements ContextSink.Code {
  /** A wrong {@code Retry-After} must not stop the queue for good. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  /** The origin has asked to be left alone until a {@link System#nanoTime}. */
  private record Pause(long until, String reason) {}

  private final UrlClient client;
  private final boolean queued;
  private @Nullable Pause pause;

  UrlWriter(Context context, LoaderOptions.Url url, CacheOptions options, long timeoutMillis) {
    WriterOptions writer = options.getWriter();
    this.client = new UrlClient(context, url, options, Duration.ofMillis(timeoutMillis));
    this.queued = writer != null && writer.getMode() == WriteMode.BEHIND;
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
    if (pause != null && System.nanoTime() - pause.until() < 0) {
      return failedFuture(pause.reason());
    }
    HttpMethod method = change.content() == null ? HttpMethod.DELETE : HttpMethod.PUT;
    try {
      return client
          .call(
              change.key(),
              call -> call.send(method, open -> exchange(call, open, change, mayStart)))
          .compose(response -> interpret(method, response));
    } catch (CorralException badKey) {
      return failedFuture(new WriteRejectedException(badKey));
    }
  }

  private static Future<HttpClientResponse> exchange(
      UrlClient.Exchange call, HttpClientRequest request, Change change, BooleanSupplier mayStart) {
    Content content = change.content();
    request.putHeader("Idempotency-Key", '"' + change.id() + '"');
    // Only now: the wait for a connection may have been long.
    ContextSink.check(mayStart);
    Future<Void> sent = content == null ? request.end() : call.sendBody(request, content);
    return request
        .response()
        .compose(response -> response.handler(ignored -> {}).end().map(response))
        // An origin may accept a body before it has read it all.
        .compose(
            response ->
                response.statusCode() / 100 == 2
                    ? sent.otherwiseEmpty().map(response)
                    : succeededFuture(response));
  }

  private Future<Void> interpret(HttpMethod method, HttpClientResponse response) {
    int status = response.statusCode();
    // The repeat of a DELETE whose answer was lost finds nothing to delete.
    boolean gone = method.equals(HttpMethod.DELETE) && (status == 404 || status == 410);
    if (status / 100 == 2 || gone) {
      return succeededFuture();
    }
    String answer = "the origin answered " + status;
    Duration wait = HeaderValues.retryAfter(response.headers()).orElse(null);
    if (wait == null) {
      return DeclaredWriter.isFinal(status)
          ? failedFuture(new WriteRejectedException(answer))
          : failedFuture(answer);
    }
    answer += ", and asked for a pause of " + Durations.format(wait);
    // These two speak of the whole origin. Any other speaks of one write, which holds up no others.
    if (queued && (status == 429 || status == 503)) {
      Duration granted = wait.compareTo(LONGEST_PAUSE) < 0 ? wait : LONGEST_PAUSE;
      pause = new Pause(System.nanoTime() + granted.toNanos(), answer);
    }
    return failedFuture(answer);
  }
}
