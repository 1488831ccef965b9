package io.corral.impl.wiring;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralListener;
import io.corral.Invalidation;
import io.corral.KeyType;
import io.corral.KeyedCache;
import io.corral.KeyedLoader;
import io.corral.KeyedWriter;
import io.corral.Loader;
import io.corral.Mode;
import io.corral.Writer;
import io.corral.impl.codec.Decoder;
import io.corral.impl.config.Text;
import io.corral.impl.load.Origin;
import io.corral.impl.request.ModeChange;
import io.corral.impl.request.Requests;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Closeable;
import io.vertx.core.Completable;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What {@link Corral#create} and {@link Corral#of} give out. */
final class Handle implements Corral {
  private static final KeyType<String> STRINGS = KeyType.of(String.class);

  private final Vertx vertx;
  private final Node node;
  private final @Nullable Supplier<Future<Void>> release;
  private final ContextCallers callers;
  private final Set<Declarer> declarers = ConcurrentHashMap.newKeySet();
  private final Set<Subscriber> subscribers = ConcurrentHashMap.newKeySet();
  private final Map<Declarer, LookedUp> lookedUp = new ConcurrentHashMap<>();

  /** With no {@code release}, the handle is borrowed, and closing it does nothing. */
  Handle(Vertx vertx, Node node, @Nullable Supplier<Future<Void>> release) {
    this.vertx = vertx;
    this.callers = new ContextCallers(vertx);
    this.node = node;
    this.release = release;
  }

  @Override
  public <V> CorralCache<V> cache(String name, Codec<V> codec, CacheOptions options) {
    return declare(declarer(name), STRINGS, codec, options, Supplied.nothing());
  }

  @Override
  public <V> CorralCache<V> cache(
      String name, Codec<V> codec, CacheOptions options, Loader<V> loader) {
    requireNonNull(loader, "loader");
    return declare(declarer(name), STRINGS, codec, options, Supplied.of(loader, null));
  }

  @Override
  public <V> CorralCache<V> cache(
      String name, Codec<V> codec, CacheOptions options, Loader<V> loader, Writer<V> writer) {
    requireNonNull(loader, "loader");
    requireNonNull(writer, "writer");
    return declare(declarer(name), STRINGS, codec, options, Supplied.of(loader, writer));
  }

  @Override
  public <K, V> KeyedCache<K, V> cache(
      String name, Class<K> keyType, Codec<V> codec, CacheOptions options) {
    return declareKeyed(name, KeyType.of(keyType), codec, options, Supplied.nothing());
  }

  @Override
  public <K, V> KeyedCache<K, V> cache(
      String name,
      Class<K> keyType,
      Codec<V> codec,
      CacheOptions options,
      KeyedLoader<K, V> loader) {
    requireNonNull(loader, "loader");
    KeyType<K> keys = KeyType.of(keyType);
    return declareKeyed(name, keys, codec, options, Supplied.of(keys, loader, null));
  }

  @Override
  public <K, V> KeyedCache<K, V> cache(
      String name,
      Class<K> keyType,
      Codec<V> codec,
      CacheOptions options,
      KeyedLoader<K, V> loader,
      KeyedWriter<K, V> writer) {
    requireNonNull(loader, "loader");
    requireNonNull(writer, "writer");
    KeyType<K> keys = KeyType.of(keyType);
    return declareKeyed(name, keys, codec, options, Supplied.of(keys, loader, writer));
  }

  @Override
  public <V> CorralCache<V> cache(String name, Class<V> type) {
    return lookUp(name, String.class, type, cache -> SoughtCodecs.of(cache, type)).byText();
  }

  @Override
  public <V> CorralCache<V> cache(String name, Codec<V> codec) {
    return lookUp(name, String.class, codec, cache -> codec).byText();
  }

  @Override
  public <K, V> KeyedCache<K, V> cache(String name, Class<K> keyType, Class<V> type) {
    return lookUp(name, keyType, type, cache -> SoughtCodecs.of(cache, type));
  }

  @Override
  public <K, V> KeyedCache<K, V> cache(String name, Class<K> keyType, Codec<V> codec) {
    return lookUp(name, keyType, codec, cache -> codec);
  }

  /** Remembers its result, since a handler may look its cache up for each request. */
  @SuppressWarnings("unchecked") // It was made for the same types.
  private <K, V> KeyedView<K, V> lookUp(
      String name, Class<K> keyType, Object values, Function<NodeCache, Codec<V>> codecOf) {
    Declarer declarer = new Declarer(this, name, callersLifetime(), /* looksUp= */ true);
    LookedUp last = lookedUp.get(declarer);
    if (last != null && last.keyType == keyType && last.values.equals(values)) {
      return (KeyedView<K, V>) last.cache;
    }
    KeyType<K> keys = KeyType.of(keyType);
    NodeCache known = node.declared(requireNonNull(name, "name"));
    KeyedView<K, V> cache =
        new KeyedView<>(
            keys,
            declare(declarer, keys, codecOf.apply(known), known.options(), Supplied.nothing()),
            callers);
    lookedUp.put(declarer, new LookedUp(keyType, values, cache));
    if (!declarers.contains(declarer)) {
      // It was withdrawn meanwhile.
      lookedUp.remove(declarer);
    }
    return cache;
  }

  private <K, V> KeyedCache<K, V> declareKeyed(
      String name, KeyType<K> keys, Codec<V> codec, CacheOptions options, Supplied<V> code) {
    return new KeyedView<>(keys, declare(declarer(name), keys, codec, options, code), callers);
  }

  private Declarer declarer(String cache) {
    return new Declarer(this, cache, callersLifetime(), /* looksUp= */ false);
  }

  private Internals.Lifetime callersLifetime() {
    return Internals.lifetimeOf(Internals.verticleContext(vertx));
  }

  private <V> CorralCache<V> declare(
      Declarer declarer, KeyType<?> keys, Codec<V> codec, CacheOptions options, Supplied<V> code) {
    String name = declarer.cache;
    Loader<V> loader = code.loader();
    Writer<V> writer = code.writer();
    // A request's context would bring that request's locals to every load.
    Context context = Internals.verticleContext(vertx);
    if (declarer.lifetime.isOver()) {
      throw undeployed(name);
    }
    requireNonNull(codec, "codec");
    NodeCache cache =
        node.declaredKeys()
            .declare(name, keys, declarer, () -> node.declare(name, options, codec, declarer));
    // A verticle's context has its class loader only if its deployment named that.
    ClassLoader classes = code.classLoader();
    Decoder<V> decoder =
        cache
            .decoders()
            .put(declarer, codec, Arrays.asList(Internals.classLoaderOf(context), classes));
    Origin origin = cache.loaders();
    if (loader != null) {
      Origin own = cache.originOf(loader, decoder, context);
      cache.loaders().put(declarer, own);
      origin = cache.loaders().preferring(declarer, own);
    }
    if (writer != null) {
      cache.writes().register(declarer, writer, codec, context);
    }
    node.onTyped();
    declarers.add(declarer);
    // Last, so that an undeployment at any point leaves nothing behind.
    if (!declarer.lifetime.onEnd(declarer)) {
      declarer.withdraw();
      throw undeployed(name);
    }
    return new TypedCache<>(vertx, node, cache, decoder, origin);
  }

  private static IllegalStateException undeployed(String cache) {
    return new IllegalStateException(
        "the verticle that declares cache " + Text.quote(cache) + " is undeployed");
  }

  @Override
  public Future<Void> invalidate(Invalidation invalidation) {
    return node.invalidate(invalidation);
  }

  @Override
  public Future<Void> invalidateTag(String tag) {
    return callers.bind(
        succeededFuture(tag).compose(same -> invalidate(new Invalidation().tag(tag))));
  }

  @Override
  public Future<Void> barrier() {
    return node.barrier();
  }

  @Override
  public Future<Void> addListener(CorralListener listener) {
    Internals.Lifetime lifetime = Internals.lifetimeOf(vertx.getOrCreateContext());
    Subscriber subscriber = new Subscriber(this, requireNonNull(listener, "listener"), lifetime);
    Future<Void> added = node.addListener(listener);
    subscribers.add(subscriber);
    if (!lifetime.onEnd(subscriber)) {
      subscriber.withdraw();
    }
    return added;
  }

  @Override
  public void removeListener(CorralListener listener) {
    subscribers.stream().filter(one -> one.listener.equals(listener)).forEach(Subscriber::withdraw);
    node.removeListener(listener);
  }

  @Override
  public Future<Void> setMode(Mode mode) {
    return node.setMode(new ModeChange(null, requireNonNull(mode, "mode")));
  }

  @Override
  public Future<Void> setMode(String cache, Mode mode) {
    requireNonNull(mode, "mode");
    return callers.bind(
        succeededFuture(cache)
            .compose(name -> node.setMode(new ModeChange(Requests.cacheName(name), mode))));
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
      return callers.bind(succeededFuture());
    }
    // In this order, reads that a closing node is draining keep their loader.
    return callers.bind(release.get().andThen(released -> withdrawAll()));
  }

  Node node() {
    return node;
  }

  void withdrawAll() {
    declarers.forEach(Declarer::withdraw);
    subscribers.forEach(Subscriber::withdraw);
  }

  /** A listener, for as long as the verticle that added it lasts. */
  private record Subscriber(Handle handle, CorralListener listener, Internals.Lifetime lifetime)
      implements Closeable {

    void withdraw() {
      handle.subscribers.remove(this);
      lifetime.remove(this);
      handle.node.removeListener(listener);
    }

    @Override
    public void close(Completable<Void> closed) {
      withdraw();
      closed.succeed();
    }
  }

  /** A declarer's latest look-up, and the class or codec of the values that it asked for. */
  private record LookedUp(Class<?> keyType, Object values, KeyedView<?, ?> cache) {}

  /**
   * One verticle's use of one cache through one handle. All code outside verticles counts as one,
   * since its contexts never end. It has one loader and one writer: a second replaces the first.
   *
   * @param looksUp keeps a look-up from replacing the codec of the same verticle's declaration
   */
  private record Declarer(Handle handle, String cache, Internals.Lifetime lifetime, boolean looksUp)
      implements Closeable {

    void withdraw() {
      handle.declarers.remove(this);
      handle.lookedUp.remove(this);
      lifetime.remove(this);
      handle.node.withdraw(cache, this);
      handle.node.declaredKeys().withdraw(cache, this);
    }

    @Override
    public void close(Completable<Void> closed) {
      withdraw();
      closed.succeed();
    }
  }
}
