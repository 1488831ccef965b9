package io.corral.impl;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.Mode;
import io.corral.Writer;
import io.corral.impl.cache.Origin;
import io.corral.impl.config.Limits;
import io.corral.impl.config.ModeChange;
import io.corral.impl.config.Text;
import io.vertx.core.Closeable;
import io.vertx.core.Completable;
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
  private final Set<Declaration> declarations = ConcurrentHashMap.newKeySet();

  /** With no {@code release}, the handle is borrowed, and closing it does nothing. */
  Handle(VertxInternal vertx, Node node, @Nullable Supplier<Future<Void>> release) {
    this.vertx = vertx;
    this.node = node;
    this.release = release;
  }

  @Override
  public <V> CorralCache<V> cache(String name, Codec<V> codec, CacheOptions options) {
    NodeCache cache =
        node.declare(name, options, requireNonNull(codec, "codec"), declaration(name));
    return new TypedCache<>(vertx, node, cache, codec, cache.loaders());
  }

  @Override
  public <V> CorralCache<V> cache(
      String name, Codec<V> codec, CacheOptions options, Loader<V> loader) {
    Declaration declaration = declaration(name);
    NodeCache cache = node.declare(name, options, requireNonNull(codec, "codec"), declaration);
    Origin origin = cache.originOf(loader, codec, declaration.context);
    cache.loaders().put(declaration, origin);
    return new TypedCache<>(
        vertx, node, cache, codec, cache.loaders().preferring(declaration, origin));
  }

  @Override
  public <V> CorralCache<V> cache(
      String name, Codec<V> codec, CacheOptions options, Loader<V> loader, Writer<V> writer) {
    CorralCache<V> cache = cache(name, codec, options, loader);
    Declaration declaration = declaration(name);
    node.cache(name).writes().register(declaration, writer, codec, declaration.context);
    return cache;
  }

  private Declaration declaration(String name) {
    // Not a duplicated context: that is one request's, with that request's locals.
    Declaration declaration = new Declaration(this, name, vertx.getOrCreateContext().unwrap());
    if (!declaration.context.closeFuture().add(declaration)) {
      throw new IllegalStateException(
          "the verticle that declares cache " + Text.quote(name) + " is undeployed");
    }
    declarations.add(declaration);
    return declaration;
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
  public Future<Void> setMode(Mode mode) {
    return node.setMode(new ModeChange(null, requireNonNull(mode, "mode")));
  }

  @Override
  public Future<Void> setMode(String cache, Mode mode) {
    requireNonNull(mode, "mode");
    return succeededFuture(cache)
        .compose(name -> node.setMode(new ModeChange(Limits.cacheName(name), mode)));
  }

  @Override
  public Future<JsonObject> status() {
    return node.status();
  }

  @Override
  public Future<JsonObject> inspect(String cache, String key) {
    return node.inspect(cache, key);
  }

  @Override
  public Future<JsonObject> top(String cache) {
    return node.top(cache);
  }

  @Override
  public Future<Void> close() {
    if (release == null) {
      return succeededFuture();
    }
    // In this order, reads that a closing node is draining keep their loader.
    return release.get().andThen(released -> declarations.forEach(Declaration::withdraw));
  }

  /**
   * One context's use of one cache through one handle. It has one loader and one writer: a second
   * replaces the first.
   */
  private record Declaration(Handle handle, String cache, ContextInternal context)
      implements Closeable {

    void withdraw() {
      handle.declarations.remove(this);
      context.closeFuture().remove(this);
      handle.node.withdraw(cache, this);
    }

    @Override
    public void close(Completable<Void> closed) {
      withdraw();
      closed.succeed();
    }
  }
}
