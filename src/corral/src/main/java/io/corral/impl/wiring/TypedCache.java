package io.corral.impl.wiring;

import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.CorralCache;
import io.corral.DeadLetters;
import io.corral.Entry;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.impl.codec.Decoder;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.http.Stalls;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.origin.CallLocals;
import io.corral.impl.origin.JavaLoader;
import io.corral.impl.origin.Nestable;
import io.corral.impl.origin.PerCallOrigin;
import io.corral.impl.read.Callers;
import io.corral.impl.read.Query;
import io.corral.impl.read.Reader;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Content;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A cache as one declaration sees it: with its type, and its own loader first. */
final class TypedCache<V> implements CorralCache<V>, Nestable<V> {
  private static final Content NOT_FOUND =
      new Content(MediaTypes.TEXT, "Not found\n".getBytes(UTF_8));

  private final Vertx vertx;
  private final Node node;
  private final NodeCache cache;
  private final Loop loop;
  private final Reader reader;
  private final Callers callers;
  private final Decoder<V> decoder;
  private final Query query;

  TypedCache(Vertx vertx, Node node, NodeCache cache, Decoder<V> decoder, Origin origin) {
    this.vertx = vertx;
    this.node = node;
    this.cache = cache;
    this.loop = cache.loop();
    this.reader = cache.reader();
    this.callers = new ContextCallers(vertx);
    this.decoder = decoder;
    this.query = Query.of(origin);
  }

  @Override
  public String name() {
    return cache.name();
  }

  @Override
  public Future<@Nullable V> get(String key) {
    return reader.get(key, ofCaller(query), decoder);
  }

  @Override
  public Future<@Nullable V> get(String key, Loader<V> loader) {
    Future<@Nullable V> shared = sharedValue(key);
    if (shared != null) {
      return shared;
    }
    PerCallOrigin origin =
        new PerCallOrigin(
            vertx.getOrCreateContext(),
            loop,
            new JavaLoader<>(requireNonNull(loader, "loader"), decoder));
    return reader.get(key, ofCaller(Query.of(origin)), decoder).onComplete(ended -> origin.end());
  }

  @Override
  public Future<@Nullable V> getIfPresent(String key) {
    Future<@Nullable V> shared = sharedValue(key);
    return shared != null
        ? shared
        : callers.bind(reader.readIfPresent(key, ofCaller(query), this::valueOf));
  }

  @Override
  public Future<@Nullable V> get(String key, Parent parent) {
    return reader.get(key, query.from(parent), decoder);
  }

  @Override
  public Future<Map<String, V>> getAll(Collection<String> keys) {
    return callers.bind(reader.readAll(keys, ofCaller(query), Long.MAX_VALUE, this::valueOf));
  }

  @Override
  public Future<Map<String, V>> getAll(Collection<String> keys, Parent parent) {
    return callers.bind(reader.readAll(keys, query.from(parent), Long.MAX_VALUE, this::valueOf));
  }

  @Override
  public Future<Void> warm(Collection<String> keys) {
    return callers.bind(reader.warm(keys, query.origin()));
  }

  @Override
  public Future<Entry<V>> getEntry(String key) {
    return callers.bind(
        reader.read(key, ofCaller(query), answer -> cache.entry(answer, valueOf(answer))));
  }

  @Override
  public Future<Void> respond(HttpServerRequest request, String key) {
    cache.responder().downloads().watchUnsent(request);
    return callers.bind(cache.respond(request, key, query, () -> NOT_FOUND));
  }

  @Override
  public Future<Void> respond(
      HttpServerRequest request,
      String key,
      String contentType,
      Function<@Nullable V, String> render) {
    record ToRender<T>(Answer answer, @Nullable T value) {}
    cache.responder().downloads().watchUnsent(request);
    cache.responder().prepare(request);
    return callers.bind(
        reader
            .read(
                key,
                query.holding(Stalls.costOf(request)),
                answer -> new ToRender<V>(answer, valueOf(answer)))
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
    return callers.bind(cache.writes().update(key, write, decoder));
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

  /** A read that a loader makes is a nested one. */
  private Query ofCaller(Query plain) {
    Parent parent = CallLocals.parentOn(loop);
    return parent == null ? plain : plain.from(parent);
  }

  private @Nullable Future<@Nullable V> sharedValue(String key) {
    return CallLocals.parentOn(loop) == null ? reader.getShared(key, decoder) : null;
  }

  private @Nullable V valueOf(Answer answer) {
    return decoder.valueOf(answer.copy());
  }
}
