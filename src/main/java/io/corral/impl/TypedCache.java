package io.corral.impl;

import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Codec;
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
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.coherence.Loop;
import io.corral.impl.metrics.ReadMetrics;
import io.corral.impl.origin.Nestable;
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
  private final Codec<V> codec;
  private final Query query;

  TypedCache(VertxInternal vertx, Node node, NodeCache cache, Codec<V> codec, Origin origin) {
    this.vertx = vertx;
    this.node = node;
    this.cache = cache;
    this.reads = cache.reads();
    this.metrics = cache.metrics().reads();
    this.loop = cache.loop();
    this.codec = codec;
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
    Copy hit = reads.hit(key, now);
    Future<@Nullable V> shared = sharedValue(key, hit, now);
    return shared != null
        ? shared
        : read(key, hit, now, Query.of(cache.originOf(loader, codec, vertx.getOrCreateContext())));
  }

  @Override
  public Future<@Nullable V> get(String key, Parent parent) {
    return cache.decoding().read(key, query.from(parent), this::valueOf);
  }

  @Override
  public Future<Map<String, V>> getAll(Collection<String> keys) {
    return cache.decoding().readAll(keys, query, this::valueOf);
  }

  @Override
  public Future<Map<String, V>> getAll(Collection<String> keys, Parent parent) {
    return cache.decoding().readAll(keys, query.from(parent), this::valueOf);
  }

  @Override
  public Future<Void> warm(Collection<String> keys) {
    return cache.warm(keys, query.origin());
  }

  @Override
  public Future<Entry<V>> getEntry(String key) {
    return cache.decoding().read(key, query, answer -> cache.entry(answer, valueOf(answer)));
  }

  @Override
  public Future<Void> respond(HttpServerRequest request, String key) {
    return cache.respond(request, key, query, () -> NOT_FOUND);
  }

  @Override
  public Future<Void> respond(
      HttpServerRequest request,
      String key,
      String contentType,
      Function<@Nullable V, String> render) {
    record Read<T>(Answer answer, @Nullable T value) {}
    cache.responder().prepare(request);
    return cache
        .decoding()
        .read(key, query, answer -> new Read<V>(answer, valueOf(answer)))
        .compose(
            read ->
                cache
                    .responder()
                    .sendRendered(
                        request,
                        read.answer,
                        new Content(contentType, render.apply(read.value).getBytes(UTF_8))));
  }

  @Override
  public Future<@Nullable V> update(String key, Loader<V> write) {
    return cache.writes().update(key, write, codec);
  }

  @Override
  public Future<Void> put(String key, V value) {
    return cache.writes().put(key, value, codec);
  }

  @Override
  public Future<Void> remove(String key) {
    return cache.writes().remove(key);
  }

  @Override
  public DeadLetters deadLetters() {
    return cache.writes().deadLetters();
  }

  @Override
  public Future<Void> invalidate(String key) {
    return succeededFuture(key)
        .compose(same -> node.invalidate(new Invalidation().key(name(), key)));
  }

  @Override
  public Future<Void> invalidateAll() {
    return node.invalidate(new Invalidation().cache(name()));
  }

  @SuppressWarnings("unchecked") // A cache has one codec in a node, so one type of value.
  private @Nullable Future<@Nullable V> sharedValue(String key, @Nullable Copy hit, long now) {
    Future<?> shared = hit == null ? null : hit.decoded();
    if (hit != null && shared != null) {
      metrics.onLocalGet(key, hit, now);
    }
    return (Future<@Nullable V>) shared;
  }

  private Future<@Nullable V> read(String key, @Nullable Copy hit, long now, Query from) {
    return cache.decoding().read(key, hit, now, from, this::valueOf);
  }

  private @Nullable V valueOf(Answer answer) {
    return Decoding.valueOf(answer.copy(), codec);
  }
}
