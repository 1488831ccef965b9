package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.LoaderOptions;
import io.corral.impl.client.AnswerDecoder;
import io.corral.impl.client.LazyClient;
import io.corral.impl.client.MalformedAnswers;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Limits;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.request.Requests;
import io.corral.impl.value.Content;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.tracing.TracingPolicy;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The HTTP client of a URL loader or writer. Use it on its context. */
final class UrlClient {
  private static final int MOST_HEADER_BYTES = 2 * Limits.TAGS_AN_ENTRY * Limits.TAG_BYTES;

  private final Vertx vertx;
  private final LoaderOptions.Url url;
  private final long connectMillis;
  private final Duration timeout;
  private final LazyClient keeping;

  /** For a second try. The other connections that were kept may be as stale as the first. */
  private final LazyClient connecting;

  UrlClient(Context context, LoaderOptions.Url url, CacheOptions options, Duration timeout) {
    this.vertx = context.owner();
    this.url = url;
    this.connectMillis = options.getLoadTimeout().toMillis();
    this.timeout = timeout;
    HttpClientOptions http = new HttpClientOptions().setMaxHeaderSize(MOST_HEADER_BYTES);
    // A span of Vert.x's would show the URL, with its key and perhaps a secret.
    http.setTracingPolicy(TracingPolicy.IGNORE);
    PoolOptions pool = new PoolOptions().setHttp1MaxSize(options.getMaxConcurrentLoads());
    this.keeping = new LazyClient(vertx, http, pool);
    this.connecting = new LazyClient(vertx, new HttpClientOptions(http).setKeepAlive(false), pool);
  }

  /** Runs the steps of one load or write, within the timeout. Throws if the URL refuses the key. */
  <T> Future<T> call(String key, Function<Exchange, Future<T>> steps) {
    Promise<T> outcome = Promise.promise();
    Exchange call = new Exchange(Requests.url(url.url(), key), outcome);
    call.restartTimeout();
    succeededFuture(call)
        .compose(steps)
        .onSuccess(outcome::tryComplete)
        .onFailure(
            failure ->
                outcome.tryFail(MalformedAnswers.withoutQuotation(failure, "the origin's answer")));
    return outcome
        .future()
        .andThen(
            ended -> {
              vertx.cancelTimer(call.timer);
              call.abort();
            });
  }

  /** The requests about one key, one at a time. */
  final class Exchange {
    private final String target;
    private final Promise<?> outcome;
    private final TraceSpan span = requireNonNull(CallLocals.current()).span();
    private long timer = -1;
    private @Nullable HttpClientRequest underWay;
    private Future<Void> bodySent = succeededFuture();

    private Exchange(String target, Promise<?> outcome) {
      this.target = target;
      this.outcome = outcome;
    }

    /** The time that the node itself makes a body wait is not the origin's. */
    void restartTimeout() {
      vertx.cancelTimer(timer);
      if (!isOver()) {
        timer = vertx.setTimer(timeout.toMillis(), id -> outcome.tryFail(timedOut()));
      }
    }

    /** Whether it has timed out, so that more work would be in vain. */
    boolean isOver() {
      return outcome.future().isComplete();
    }

    /**
     * Gets a connection for an idempotent request. If that turns out stale, it gets a new one.
     *
     * @param exchange sends the request, and reads its answer to the end
     */
    <T> Future<T> send(HttpMethod method, Function<HttpClientRequest, Future<T>> exchange) {
      Future<HttpClientRequest> first = open(keeping, method);
      return first
          .compose(request -> run(request, exchange))
          .recover(
              failure -> {
                boolean stale =
                    first.succeeded()
                        ? AnswerDecoder.wasStale(first.result().connection())
                        : failure instanceof HttpClosedException;
                return stale && !isOver()
                    ? open(connecting, method).compose(request -> run(request, exchange))
                    : failedFuture(failure);
              });
    }

    /** Ends the request with a body. What is unsent when its exchange ends is dropped. */
    Future<Void> sendBody(HttpClientRequest request, Content body) {
      request.putHeader(HttpHeaders.CONTENT_TYPE, body.mediaType());
      bodySent = request.end(Buffer.buffer(body.bytes()));
      return bodySent;
    }

    private Future<HttpClientRequest> open(LazyClient client, HttpMethod method) {
      RequestOptions request =
          new RequestOptions()
              .setMethod(method)
              .setAbsoluteURI(target)
              .setFollowRedirects(false)
              .setConnectTimeout(connectMillis);
      span.headers().forEach(request::putHeader);
      url.headers().forEach(request::putHeader);
      return client.get().request(request);
    }

    private <T> Future<T> run(
        HttpClientRequest request, Function<HttpClientRequest, Future<T>> exchange) {
      MalformedAnswers.keepOutOfTheLog(request);
      underWay = request;
      Future<HttpClientRequest> wanted =
          isOver() ? failedFuture(timedOut()) : succeededFuture(request);
      return wanted
          .compose(exchange)
          .andThen(
              ended -> {
                if (ended.failed() || !bodySent.isComplete()) {
                  abort();
                }
                underWay = null;
              });
    }

    private CorralException timedOut() {
      String lack = bodySent.isComplete() ? "answer" : "read the body";
      return new CorralException(
          ErrorCode.LOAD_TIMEOUT,
          "the origin did not " + lack + " in " + Durations.format(timeout));
    }

    /** Stops the origin's work, and the download. */
    private void abort() {
      HttpClientRequest request = underWay;
      if (request != null) {
        boolean unsent = !bodySent.isComplete();
        request.reset();
        if (unsent) {
          // Vert.x would keep the socket and the body for as long as the origin does not read.
          Internals.abort(request.connection());
        }
      }
    }
  }
}
