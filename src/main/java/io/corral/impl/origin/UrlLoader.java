package io.corral.impl.origin;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.LoaderOptions;
import io.corral.impl.cache.Copy;
import io.corral.impl.cache.Origin;
import io.corral.impl.codec.Codecs;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Sizes;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.internal.ContextInternal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Loads with an HTTP GET. No failure shows the URL or a header, which may hold secrets. */
final class UrlLoader implements DeclaredLoader {
  private static final long LEAST_BODY_LIMIT = 64 * Sizes.MB;

  private final ContextInternal context;
  private final Duration timeout;
  private final long bodyLimit;
  private final UrlClient client;

  UrlLoader(ContextInternal context, LoaderOptions.Url url, CacheOptions options) {
    this.context = context;
    this.timeout = options.getLoadTimeout();
    this.bodyLimit = Math.max(LEAST_BODY_LIMIT, 2 * options.getMaxValueSize());
    this.client = new UrlClient(context, url, options);
  }

  @Override
  public Future<Origin.Loaded> load(Origin.Request wanted, @Nullable Codec<?> reader) {
    String etag = etagOf(wanted.previous(), reader);
    Future<HttpClientRequest> request = client.open(HttpMethod.GET, wanted.key());
    Promise<Origin.Loaded> loaded = Promise.promise();
    long timer = context.setTimer(timeout.toMillis(), id -> loaded.tryFail(timedOut()));
    request
        .map(open -> etag == null ? open : open.putHeader(HttpHeaders.IF_NONE_MATCH, etag))
        .compose(open -> exchange(open, etag == null ? null : wanted, loaded.future()))
        .onSuccess(loaded::tryComplete)
        .onFailure(failure -> loaded.tryFail(UrlClient.withoutQuotation(failure)));
    return loaded.future().andThen(ended -> context.owner().cancelTimer(timer));
  }

  private Future<Origin.Loaded> exchange(
      HttpClientRequest request, Origin.@Nullable Request conditional, Future<?> outcome) {
    Future<Origin.Loaded> loaded =
        request
            .send()
            .compose(
                response ->
                    readBody(response)
                        .map(body -> OriginResponse.interpret(response, body, conditional)));
    // Stops the origin's work, and the download, when the load has failed for any reason.
    outcome.onFailure(failure -> request.reset());
    return loaded;
  }

  private Future<Buffer> readBody(HttpClientResponse response) {
    Promise<Buffer> whole = Promise.promise();
    Buffer body = Buffer.buffer();
    response
        .exceptionHandler(whole::tryFail)
        .endHandler(end -> whole.tryComplete(body))
        .handler(
            chunk -> {
              if (body.length() + chunk.length() <= bodyLimit) {
                body.appendBuffer(chunk);
              } else {
                whole.tryFail("the origin sent more than " + Sizes.format(bodyLimit));
              }
            });
    return whole.future();
  }

  /** That of a previous value which the cache's codec can still read. */
  private static @Nullable String etagOf(@Nullable Copy previous, @Nullable Codec<?> reader) {
    if (previous == null || previous.stored().etag() == null) {
      return null;
    }
    boolean readable =
        reader == null
            || previous.isReadable()
            || Codecs.decodeIfReadable(reader, previous.stored().content()) != null;
    return readable ? previous.stored().etag() : null;
  }

  private CorralException timedOut() {
    return new CorralException(
        ErrorCode.LOAD_TIMEOUT, "the origin did not answer in " + Durations.format(timeout));
  }
}
