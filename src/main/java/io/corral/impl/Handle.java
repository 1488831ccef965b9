package io.corral.impl;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.impl.cache.Origin;
import io.vertx.core.Closeable;
import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.json.JsonObject;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What {@link Corral#create} and {@link Corral#of} give out. */
final class Handle implements Corral {
  private final VertxInternal vertx;
  private final Node node;
  private final @Nullable Supplier<Future<Void>> release;
  private final Set<Registration> registrations = ConcurrentHashMap.newKeySet();

  /** With no {@code release}, the handle is borrowed, and closing it does nothing. */
  Handle(VertxInternal vertx, Node node, @Nullable Supplier<Future<Void>> release) {
    this.vertx = vertx;
    this.node = node;
    this.release = release;
  }

  @Override
  public <V> CorralCache<V> cache(String name, Codec<V> codec, CacheOptions options) {
    NodeCache cache = node.declare(name, options, requireNonNull(codec, "codec"));
    return new TypedCache<>(vertx, node, cache, codec, cache.loaders());
  }

  @Override
  public <V> CorralCache<V> cache(
      String name, Codec<V> codec, CacheOptions options, Loader<V> loader) {
    NodeCache cache = node.declare(name, options, requireNonNull(codec, "codec"));
    // Not a duplicated context: that is one request's, with that request's locals.
    ContextInternal context = vertx.getOrCreateContext().unwrap();
    Origin origin = cache.originOf(loader, codec, context);
    Registration registration = new Registration(this, cache, context);
    if (cache.loaders().put(registration, origin)) {
      registrations.add(registration);
      if (!context.closeFuture().add(registration)) {
        registration.withdraw();
      }
    }
    return new TypedCache<>(
        vertx, node, cache, codec, cache.loaders().preferring(registration, origin));
  }

  @Override
  public Future<Void> invalidate(Invalidation invalidation) {
    return node.invalidate(invalidation);
  }

  @Override
  public Future<Void> invalidateTag(String tag) {
    return succeededFuture(tag).compose(same -> invalidate(new Invalidation().tag(tag)));
  }

  @Override
  public Future<JsonObject> status() {
    return node.status();
  }

  @Override
  public Future<Void> close() {
    if (release == null) {
      return succeededFuture();
    }
    // In this order, reads that a closing node is draining keep their loader.
    return release.get().andThen(released -> registrations.forEach(Registration::withdraw));
  }

  /** The loader that one context gave one cache through one handle. A second replaces it. */
  private record Registration(Handle handle, NodeCache cache, ContextInternal context)
      implements Closeable {

    void withdraw() {
      handle.registrations.remove(this);
      context.closeFuture().remove(this);
      cache.loaders().withdraw(this);
    }

    @Override
    public void close(io.vertx.core.Completable<Void> closed) {
      withdraw();
      closed.succeed();
    }
  }
}
