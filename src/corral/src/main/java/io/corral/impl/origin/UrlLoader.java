package io.corral.impl.origin;

import static io.vertx.core.Future.succeededFuture;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.LoaderOptions;
import io.corral.impl.codec.Codecs;
import io.corral.impl.config.Sizes;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Loaded;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loads with an HTTP GET. No failure shows the URL or a header, which may hold secrets. */
final class UrlLoader implements DeclaredLoader {
  private static final long LEAST_BODY_LIMIT = 64 * Sizes.MB;

  /** A proxy's copy may be older than the invalidation that has led to the load. */
  private static final Map<String, String> USUAL_HEADERS =
      Map.of("Cache-Control", "no-cache", "Accept-Encoding", Codings.ACCEPTED);

  private final Duration ttl;
  private final long bodyLimit;
  private final Context context;
  private final UrlClient client;

  UrlLoader(Context context, LoaderOptions.Url url, CacheOptions options) {
    this.ttl = options.getTtl();
    this.bodyLimit = Math.max(LEAST_BODY_LIMIT, 2 * options.getMaxValueSize());
    this.context = context;
    // A late answer is still stored. The request ends just before it would lose its permit.
    Duration longest =
        Duration.ofNanos(LoadLimiter.patience(options))
            .minus(options.getLoadTimeout().dividedBy(2));
    this.client = new UrlClient(context, url, options, longest);
  }

  @Override
  public Future<Loaded> load(Origin.Request wanted, @Nullable Codec<?> reader) {
    String etag = etagOf(wanted.previous(), reader);
    return client.call(wanted.key(), call -> load(call, wanted, etag));
  }

  private Future<Loaded> load(
      UrlClient.Exchange call, Origin.Request wanted, @Nullable String etag) {
    BodyRoom room = new BodyRoom(context, wanted.incoming(), bodyLimit, call::restartTimeout);
    return call.send(HttpMethod.GET, request -> exchange(request, etag, room))
        .compose(
            response -> {
              if (etag != null && response.status() == 304) {
                return response.isAbout(etag)
                    ? succeededFuture(response.keep(wanted, ttl))
                    : load(call, wanted, null);
              }
              return response.isValue()
                  ? new Codings(room)
                      .undo(response.headers(), response.body(), call::isOver)
                      .map(bytes -> response.value(bytes, ttl))
                  : succeededFuture(response.absence(ttl));
            });
  }

  private Future<OriginResponse> exchange(
      HttpClientRequest request, @Nullable String etag, BodyRoom room) {
    USUAL_HEADERS.forEach(
        (name, value) -> {
          if (!request.headers().contains(name)) {
            request.putHeader(name, value);
          }
        });
    if (etag != null) {
      request.putHeader(HttpHeaders.IF_NONE_MATCH, etag);
    }
    long sentAt = System.nanoTime();
    return request
        .send()
        .compose(
            head ->
                OriginBody.read(head, room)
                    .map(
                        body ->
                            new OriginResponse(head.statusCode(), head.headers(), body, sentAt)));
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
}
