package io.corral.spi;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.wiring.Factory;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Type;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a module needs of a node, besides {@link Corral}. Any thread may call it.
 *
 * <p>A source of invalidations passes what it reads to {@link Corral#invalidate}, and acknowledges
 * it only once that has succeeded. It finds here whose invalidations they are, and where to report
 * how it is doing.
 */
public interface RunningNode {

  /**
   * The node behind a handle.
   *
   * @throws IllegalArgumentException unless the handle is from {@link Corral#create} or {@link
   *     Corral#of}
   */
  static RunningNode of(Corral corral) {
    return Factory.nodeOf(corral);
  }

  /** The Vert.x instance that it runs on. */
  Vertx vertx();

  /** The namespace of its caches, which is {@code default} if none was set. */
  String namespace();

  /** Where its meters go, if anywhere. */
  @Nullable MeterRegistry meterRegistry();

  /**
   * Shows a module's state in this node's part of {@link Corral#status}, under its name in {@code
   * modules}. The name {@code outbox} is taken: that state stands beside {@code modules}. A later
   * call with the same name replaces an earlier one.
   *
   * @param state called on the node's own thread, so it must not block. It gives null while there
   *     is nothing to show, and never a secret.
   */
  void showInStatus(String name, Supplier<@Nullable JsonObject> state);

  /** Makes this node one that may read a source of changes, until the result is closed. */
  ChangeSource.Attachment attach(ChangeSource source);

  /**
   * Has all nodes forget a source that nobody will read again, so that its values live out their
   * ttl. It fails with {@link ErrorCode#ABSENT} if there is none of that name.
   */
  Future<Void> forgetSource(String name);

  /**
   * Room for invalidations that a module is reading. A flood of reads or writes cannot take it all.
   */
  Reservation reserve();

  /**
   * Room for an operator's call. Only a flood of the same kind of call can take it all.
   *
   * @param kind one of a few fixed names
   */
  Reservation reserveForOperator(String kind);

  /**
   * As {@link Corral#invalidate}, for a caller that holds some bytes until it has ended. They count
   * as the invalidation's own, so one cache's callers cannot take the room of another's.
   */
  Future<Void> invalidate(Invalidation invalidation, long held);

  /**
   * Ends a response with a body, no faster than its client reads. It fails with {@link
   * ErrorCode#OVERLOADED}, before it has touched the response, if there is no room for a large one.
   */
  Future<Void> send(HttpServerRequest request, String mediaType, byte[] body);

  /**
   * Holds room for the answers that are still unsent on the request's connection. It drops the
   * client if there is none, or if that does not read them in time.
   */
  void watchUnsent(HttpServerRequest request);

  /** Why Redis, which was down when the node started, lets it cache nothing; otherwise null. */
  @Nullable String redisRefusal();

  /**
   * Has every node stop naming one that is missing. It fails with {@link ErrorCode#ABSENT} if that
   * node is not missing.
   *
   * @param node its id, or at least the first 6 digits of that
   */
  Future<Void> dismiss(String node);

  /**
   * A cache that has been declared on this node, in any way.
   *
   * @throws CorralException with {@link ErrorCode#UNKNOWN_CACHE} if there is none of that name
   */
  RawCache cache(String name);

  /** Declares a cache for as long as the node runs, with no codec. */
  void declare(String name, CacheOptions options);

  /**
   * The values of one type in a declared cache. They are stored with all of their fields that are
   * not {@code transient}, whatever their annotations hide from clients. Keep the result.
   *
   * @param label the same in every JVM, and another for any other type
   */
  <V> CallerCache<V> valuesOf(String cache, String label, Type type);

  /** Whether {@link Corral#cache} has given out a cache, which any code may then have read. */
  boolean hasTypedCaches();

  /** Where the node is now. */
  LogPosition position();

  /**
   * Makes a call of this node's so that it ends even if the caller then blocks an event loop or a
   * worker until it has.
   */
  <T extends @Nullable Object> Future<T> toBlockOn(Supplier<Future<T>> call);

  /**
   * Call this in a loader, to go on with its load on other threads. The result runs each task at
   * once on the thread that hands it in, where reads then count as that load's. A task must not
   * throw.
   */
  Executor currentLoad();

  /**
   * The reads of a cache that any node of the namespace declares. Those that this node can neither
   * load nor answer from its tiers go to a node that can load them. It fails with {@link
   * ErrorCode#UNKNOWN_CACHE} if no node that answers declares the cache.
   *
   * @param held the bytes that the caller holds while it waits for another node
   */
  Future<RawReads> reads(String name, long held);
}
