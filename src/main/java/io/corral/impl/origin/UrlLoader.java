package io.corral.impl.origin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.LoaderOptions;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Origin;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.config.UrlTemplate;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.internal.ContextInternal;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Loads with an HTTP GET. No failure shows the URL or a header, which may hold secrets. */
final class UrlLoader implements DeclaredLoader {
  /** Below the 5 s after which many servers close an idle connection, perhaps under a request. */
  private static final int KEEP_ALIVE_SECONDS = 4;

  private static final long LEAST_BODY_LIMIT = 64 * Sizes.MB;
  private static final int MOST_HEADER_BYTES = 2 * Limits.TAGS_AN_ENTRY * Limits.TAG_BYTES;
  private static final int LONGEST_MEDIA_TYPE = 1024;
  private static final Pattern UNSHARABLE =
      Pattern.compile("(?i)(?:^|,)\\s*(?:no-store|private)\\s*(?:[,=]|$)");
  private static final Pattern UNENCODED = Pattern.compile("(?i)(?:identity)?");
  private static final Pattern TAG = Pattern.compile("[^ \\t]+");

  private final ContextInternal context;
  private final LoaderOptions.Url url;
  private final Duration timeout;
  private final long bodyLimit;
  private final int connections;
  private @Nullable HttpClient client;

  UrlLoader(ContextInternal context, LoaderOptions.Url url, CacheOptions options) {
    this.context = context;
    this.url = url;
    this.timeout = options.getLoadTimeout();
    this.bodyLimit = Math.max(LEAST_BODY_LIMIT, 2 * options.getMaxValueSize());
    this.connections = options.getMaxConcurrentLoads();
  }

  @Override
  public Future<Origin.Loaded> load(String key, @Nullable Codec<?> reader) {
    RequestOptions request =
        new RequestOptions()
            .setAbsoluteURI(UrlTemplate.expand(url.url(), key))
            .setFollowRedirects(false)
            .setConnectTimeout(timeout.toMillis());
    url.headers().forEach(request::putHeader);
    Promise<Origin.Loaded> loaded = Promise.promise();
    long timer = context.setTimer(timeout.toMillis(), id -> loaded.tryFail(timedOut()));
    client()
        .request(request)
        .compose(open -> exchange(open, loaded.future()))
        .onSuccess(loaded::tryComplete)
        .onFailure(loaded::tryFail);
    return loaded.future().andThen(ended -> context.owner().cancelTimer(timer));
  }

  /** Made at first use, on this loader's context: a client dies with the context that made it. */
  private HttpClient client() {
    if (client == null) {
      HttpClientOptions options =
          new HttpClientOptions()
              .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
              .setMaxHeaderSize(MOST_HEADER_BYTES)
              .setDecompressionSupported(true);
      client =
          context.owner().createHttpClient(options, new PoolOptions().setHttp1MaxSize(connections));
    }
    return client;
  }

  private Future<Origin.Loaded> exchange(HttpClientRequest request, Future<?> outcome) {
    Future<Origin.Loaded> loaded =
        request
            .send()
            .compose(response -> readBody(response).map(body -> interpret(response, body)));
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

  private static Origin.Loaded interpret(HttpClientResponse response, Buffer body) {
    int status = response.statusCode();
    if (status != 200 && status != 404) {
      throw new IllegalStateException("the origin answered " + status);
    }
    // The client removes this header when it has undone the encoding. Only the bytes are stored.
    String encoding = response.getHeader(HttpHeaders.CONTENT_ENCODING);
    if (status == 200 && encoding != null && !UNENCODED.matcher(encoding).matches()) {
      throw new IllegalStateException(
          "the origin's Content-Encoding is " + Text.quote(encoding) + "; use gzip or none");
    }
    LoadNotes notes = new LoadNotes();
    for (String header : response.headers().getAll("Surrogate-Key")) {
      // Netty gives one character for each byte.
      String text = new String(header.getBytes(ISO_8859_1), UTF_8);
      TAG.matcher(text).results().forEach(tag -> addTag(notes, tag.group()));
    }
    if (response.headers().getAll(HttpHeaders.CACHE_CONTROL).stream()
        .anyMatch(UNSHARABLE.asPredicate())) {
      notes.noStore();
    }
    String type = response.getHeader(HttpHeaders.CONTENT_TYPE);
    if (type != null && type.length() > LONGEST_MEDIA_TYPE) {
      throw new IllegalStateException("the origin's Content-Type is too long");
    }
    return notes.finish(
        status == 404
            ? null
            : new Content(type == null ? MediaTypes.BINARY : type, body.getBytes()));
  }

  private static void addTag(LoadNotes notes, String tag) {
    try {
      notes.tag(tag);
    } catch (CorralException e) {
      throw new IllegalStateException("in the origin's Surrogate-Key, " + e.getMessage(), e);
    }
  }

  private CorralException timedOut() {
    return new CorralException(
        ErrorCode.LOAD_TIMEOUT, "the origin did not answer in " + Durations.format(timeout));
  }
}
