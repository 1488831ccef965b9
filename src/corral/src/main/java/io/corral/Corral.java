package io.corral;

import io.corral.impl.wiring.Factory;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;

/**
 * A handle on the Corral node of one Vert.x instance.
 *
 * <p>Any number of verticles may each call {@link #create} and declare the same caches: they share
 * one node and one local tier. Every method may be called from any thread, and every future
 * completes on its caller's own context. A local hit's may be complete already and have none.
 *
 * <p>Once all verticles that share a node are undeployed, a new deployment may change the options.
 * If the JVM exits while a node runs, a shutdown hook takes the node off the roster. It first waits
 * until no read has come for 100 ms, but for no longer than 3 s.
 */
public interface Corral {

  /**
   * Starts this Vert.x instance's node, or shares the one that is running.
   *
   * <p>The future completes once the node holds a lease, or after 5 s without one, so that an
   * application starts while Redis is down. It fails for what waiting cannot mend: a wrong
   * password, or options that differ from those of the running nodes.
   */
  static Future<Corral> create(Vertx vertx, CorralOptions options) {
    return Factory.open(vertx, options);
  }

  /**
   * Returns a handle on the node that {@link #create} or a {@link CorralVerticle} has started.
   * Closing it does nothing: the node belongs to those who started it.
   *
   * @throws IllegalStateException if no node is running
   */
  static Corral of(Vertx vertx) {
    return Factory.borrow(vertx);
  }

  /**
   * Declares a cache whose values are loaded by {@code loader}, on the calling context. Undeploying
   * the calling verticle withdraws the loader.
   *
   * <p>A {@code String} is stored as text, a {@link Buffer} as it is, and any other type as JSON.
   *
   * @throws IllegalArgumentException if the options are senseless, or differ from those of an
   *     earlier declaration in this node
   */
  default <V> CorralCache<V> cache(
      String name, Class<V> type, CacheOptions options, Loader<V> loader) {
    return cache(name, Factory.codecFor(type), options, loader);
  }

  /** Like {@link #cache(String, Class, CacheOptions, Loader)}, with a codec of your choice. */
  <V> CorralCache<V> cache(String name, Codec<V> codec, CacheOptions options, Loader<V> loader);

  /** Declares a cache with a loader and a writer, which both run on the calling context. */
  default <V> CorralCache<V> cache(
      String name, Class<V> type, CacheOptions options, Loader<V> loader, Writer<V> writer) {
    return cache(name, Factory.codecFor(type), options, loader, writer);
  }

  /**
   * Like {@link #cache(String, Class, CacheOptions, Loader, Writer)}, with a codec of your choice.
   */
  <V> CorralCache<V> cache(
      String name, Codec<V> codec, CacheOptions options, Loader<V> loader, Writer<V> writer);

  /**
   * Declares a cache without a Java loader. It loads through {@link CacheOptions#setLoader}, a
   * loader that another verticle registered, or {@link CorralCache#get(String, Loader)}.
   */
  default <V> CorralCache<V> cache(String name, Class<V> type, CacheOptions options) {
    return cache(name, Factory.codecFor(type), options);
  }

  /** Like {@link #cache(String, Class, CacheOptions)}, with a codec of your choice. */
  <V> CorralCache<V> cache(String name, Codec<V> codec, CacheOptions options);

  /**
   * Like {@link #cache(String, Class, CacheOptions, Loader)}, with typed keys.
   *
   * @param keyType a class that {@link KeyType} lists, such as {@code Long}, {@code UUID}, an enum
   *     or a record
   * @throws IllegalArgumentException also if that class cannot be a key, or a current declaration
   *     in this node has other keys. Those of a {@link CorralCache} are strings.
   */
  default <K, V> KeyedCache<K, V> cache(
      String name,
      Class<K> keyType,
      Class<V> type,
      CacheOptions options,
      KeyedLoader<K, V> loader) {
    return cache(name, keyType, Factory.codecFor(type), options, loader);
  }

  /** Declares a cache with typed keys, a codec of your choice and a loader. */
  <K, V> KeyedCache<K, V> cache(
      String name,
      Class<K> keyType,
      Codec<V> codec,
      CacheOptions options,
      KeyedLoader<K, V> loader);

  /** Declares a cache with typed keys, a loader and a writer. */
  default <K, V> KeyedCache<K, V> cache(
      String name,
      Class<K> keyType,
      Class<V> type,
      CacheOptions options,
      KeyedLoader<K, V> loader,
      KeyedWriter<K, V> writer) {
    return cache(name, keyType, Factory.codecFor(type), options, loader, writer);
  }

  /** Declares a cache with typed keys, a codec of your choice, a loader and a writer. */
  <K, V> KeyedCache<K, V> cache(
      String name,
      Class<K> keyType,
      Codec<V> codec,
      CacheOptions options,
      KeyedLoader<K, V> loader,
      KeyedWriter<K, V> writer);

  /** Declares a cache with typed keys, and without a Java loader. */
  default <K, V> KeyedCache<K, V> cache(
      String name, Class<K> keyType, Class<V> type, CacheOptions options) {
    return cache(name, keyType, Factory.codecFor(type), options);
  }

  /** Declares a cache with typed keys and a codec of your choice, and without a Java loader. */
  <K, V> KeyedCache<K, V> cache(
      String name, Class<K> keyType, Codec<V> codec, CacheOptions options);

  /**
   * Looks up a cache that other code, or {@link CorralOptions#addCache}, has declared in this node.
   * It has the declared options, codec, loaders and writers. Repeating the call is cheap.
   *
   * <p>It counts as a declaration without a loader. So until the calling verticle is undeployed or
   * this handle is closed, the cache cannot be declared with other options or types.
   *
   * @throws CorralException with {@link ErrorCode#UNKNOWN_CACHE} if nobody declares that name
   * @throws IllegalArgumentException if it is declared with other values, or with typed keys
   */
  <V> CorralCache<V> cache(String name, Class<V> type);

  /** Like {@link #cache(String, Class)}, for values such as lists, which no class describes. */
  <V> CorralCache<V> cache(String name, Codec<V> codec);

  /** Like {@link #cache(String, Class)}, for a cache with keys of this type. */
  <K, V> KeyedCache<K, V> cache(String name, Class<K> keyType, Class<V> type);

  /** Like {@link #cache(String, Codec)}, for a cache with keys of this type. */
  <K, V> KeyedCache<K, V> cache(String name, Class<K> keyType, Codec<V> codec);

  /**
   * Invalidates keys, tags and whole caches, whether or not this node declares them. Call it after
   * the commit.
   *
   * @return a future that succeeds once no read that starts later, on any node, can return an older
   *     value. It fails with {@link ErrorCode#UNCONFIRMED} if that could not be made sure; the node
   *     then keeps trying, and repeating the call is safe. After {@link ErrorCode#OVERLOADED},
   *     nothing has been invalidated, and the call must be repeated.
   */
  Future<Void> invalidate(Invalidation invalidation);

  /** Invalidates every value that carries the tag, in all caches, in constant time. */
  Future<Void> invalidateTag(String tag);

  /**
   * Waits for the change stream, so that a writer reads what it has written. Call it after the
   * commit, on any node, whether or not that runs the stream.
   *
   * @return a future that succeeds once every change that PostgreSQL had committed before the call
   *     is invalidated on all nodes. It fails with {@link ErrorCode#UNCONFIRMED} if that takes
   *     longer than {@code confirmTimeout}, or if there is no stream.
   */
  Future<Void> barrier();

  /**
   * Tells a listener of this node's loads and evictions, and of every node's invalidations, until
   * it is removed, the calling verticle is undeployed, or this handle is closed.
   *
   * @return a future that succeeds once the other nodes know of it
   */
  Future<Void> addListener(CorralListener listener);

  /** Ends the calls of a listener, but for one that is under way. */
  void removeListener(CorralListener listener);

  /**
   * Throws the off switch for all caches, on every node. The mode needs no Redis, reaches nodes
   * that start later, and survives restarts. It replaces every earlier setting. A cache that leaves
   * {@link Mode#BYPASS} serves nothing from before it.
   *
   * @return a future that succeeds once every node on the roster has the mode, or else fails with
   *     {@link ErrorCode#UNCONFIRMED}, though the mode still spreads
   */
  Future<Void> setMode(Mode mode);

  /** Like {@link #setMode(Mode)}, for one cache. */
  Future<Void> setMode(String cache, Mode mode);

  /**
   * Describes this node, its lease, its peers and its caches; the same for every node in {@code
   * nodes}; and in {@code differences}, the options that differ between them. It holds no secret.
   */
  Future<JsonObject> status();

  /**
   * Shows each node's copy of a key and Redis's, whether they are valid and if not why, any load
   * that is running, and the last invalidation that covers it. It loads nothing.
   */
  Future<JsonObject> inspect(String cache, String key);

  /**
   * The cache's leading keys by reads, misses, loads, refreshes and size, over the cluster and the
   * last one to two minutes.
   */
  Future<JsonObject> top(String cache);

  /**
   * Withdraws this handle's loaders. Closing the last handle that {@link #create} gave out also
   * stops the node, which leaves the roster so that no invalidation waits for it.
   */
  Future<Void> close();
}
