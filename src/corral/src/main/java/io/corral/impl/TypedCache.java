package io.corral.impl;

import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.CorralCache;
import io.corral.DeadLetters;
import io.corral.Entry;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.impl.cache.Answer;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Copy;
import io.corral.impl.cache.Origin;
import io.corral.impl.cache.Parent;
import io.corral.impl.cache.Query;
import io.corral.impl.cache.ReadPath;
import io.corral.impl.cache.ValueType;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.coherence.Loop;
import io.corral.impl.metrics.ReadMetrics;
import io.corral.impl.origin.JavaLoader;
import io.corral.impl.origin.Nestable;
import io.corral.impl.origin.PerCallOrigin;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.VertxInternal;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A cache as one declaration sees it: with its type, and its own loader first. */
final class TypedCache<V> implements CorralCache<V>, Nestable<V> {
  private static final Content NOT_FOUND =
      new Content(MediaTypes.TEXT, "Not found\n".getBytes(UTF_8));

  private final VertxInternal vertx;
  private final Node node;
  private final NodeCache cache;
  private final ReadPath reads;
  private final ReadMetrics metrics;
  private final Loop loop;
  private final Callers callers;
  private final Decoder<V> decoder;
  private final ValueType type;
  private final Query query;

  TypedCache(VertxInternal vertx, Node node, NodeCache cache, Decoder<V> decoder, Origin origin) {
    this.vertx = vertx;
    this.node = node;
    this.cache = cache;
    this.reads = cache.reads();
    this.metrics = cache.metrics().reads();
    this.loop = cache.loop();
    this.callers = new Callers(vertx);
    this.decoder = decoder;
    this.type = decoder.type();
    this.query = Query.of(origin);
  }

  @Override
  public String name() {
    return cache.name();
  }

  @Override
  public Future<@Nullable V> get(String key) {
    long now = loop.now();
    Copy hit = reads.hit(key, now);
    Future<@Nullable V> shared = sharedValue(key, hit, now);
    return shared != null ? shared : read(key, hit, now, query);
  }

  @Override
  public Future<@Nullable V> get(String key, Loader<V> loader) {
    long now = loop.now();
    Copy hit = reads.hitWithoutRefresh(key, now);
    Future<@Nullable V> shared = sharedValue(key, hit, now);
    if (shared != null) {
      return shared;
    }
    PerCallOrigin origin =
        new PerCallOrigin(
            vertx.getOrCreateContext(),
            loop,
            new JavaLoader<>(requireNonNull(loader, "loader"), decoder.codec()));
    return read(key, hit, now, Query.of(origin)).onComplete(ended -> origin.end());
  }

  @Override
  public Future<@Nullable V> get(String key, Parent parent) {
    return callers.bind(cache.decoding().read(key, query.from(parent), this::valueOf));
  }

  @Override
  public Future<Map<String, V>> getAll(Collection<String> keys) {
    return callers.bind(cache.decoding().readAll(keys, query, this::valueOf));
  }

  @Override
  public Future<Map<String, V>> getAll(Collection<String> keys, Parent parent) {
    return callers.bind(cache.decoding().readAll(keys, query.from(parent), this::valueOf));
  }

  @Override
  public Future<Void> warm(Collection<String> keys) {
    return callers.bind(cache.warm(keys, query.origin()));
  }

  @Override
  public Future<Entry<V>> getEntry(String key) {
    return callers.bind(
        cache.decoding().read(key, query, answer -> cache.entry(answer, valueOf(answer))));
  }

  @Override
  public Future<Void> respond(HttpServerRequest request, String key) {
    return callers.bind(cache.respond(request, key, query, () -> NOT_FOUND));
  }

  @Override
  public Future<Void> respond(
      HttpServerRequest request,
      String key,
      String contentType,
      Function<@Nullable V, String> render) {
    record Read<T>(Answer answer, @Nullable T value) {}
    cache.responder().prepare(request);
    return callers.bind(
        cache
            .decoding()
            .read(key, query, answer -> new Read<V>(answer, valueOf(answer)))
            .compose(
                read ->
                    cache
                        .responder()
                        .sendRendered(
                            request,
                            read.answer,
                            new Content(contentType, render.apply(read.value).getBytes(UTF_8)))));
  }

  @Override
  public Future<@Nullable V> update(String key, Loader<V> write) {
    return callers.bind(cache.writes().update(key, write, decoder.codec()));
  }

  @Override
  public Future<Void> put(String key, V value) {
    return callers.bind(cache.writes().put(key, value, decoder.codec()));
  }

  @Override
  public Future<Void> remove(String key) {
    return callers.bind(cache.writes().remove(key));
  }

  @Override
  public DeadLetters deadLetters() {
    return cache.writes().deadLetters();
  }

  @Override
  public Future<Void> invalidate(String key) {
    return callers.bind(
        succeededFuture(key).compose(same -> node.invalidate(new Invalidation().key(name(), key))));
  }

  @Override
  public Future<Void> invalidateAll() {
    return node.invalidate(new Invalidation().cache(name()));
  }

  @SuppressWarnings("unchecked") // Codecs of one ValueType decode to one class.
  private @Nullable Future<@Nullable V> sharedValue(String key, @Nullable Copy hit, long now) {
    Future<?> shared = hit == null ? null : hit.decodedAs(type);
    if (hit != null && shared != null) {
      metrics.onLocalGet(key, hit, now);
    }
    return (Future<@Nullable V>) shared;
  }

  private Future<@Nullable V> read(String key, @Nullable Copy hit, long now, Query from) {
    return callers.bind(cache.decoding().read(key, hit, now, from, this::valueOf));
  }

  private @Nullable V valueOf(Answer answer) {
    return decoder.valueOf(answer.copy());
  }
}
