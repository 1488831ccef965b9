package io.corral.cluster.bench.contenders;

import java.time.Duration;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One contender's library on one node. */
interface Client {
  Duration TTL = Duration.ofHours(1);

  /** The local tier's limit in entries, where a contender has no default that holds all keys. */
  int ROOMY = 100_000;

  /** Returns once this node is at work with so many nodes, itself included. */
  default void awaitPeers(int nodes) {}

  /** For the values that the origin serves now. A cramped cache holds few of them locally. */
  Cache open(String name, boolean cramped, TimedOrigin origin);

  /** Starts a caller where this library's callers belong: on that event loop, or on a thread. */
  void start(int eventLoop, Runnable caller);

  /** A read-through cache. A library that blocks answers before it returns. */
  interface Cache {
    void get(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then);

    /** The library's quickest read of a key that is in local memory. */
    @Nullable Object hit(String key);

    void invalidate(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then);

    /** Frees the local tier of a cache that will not be read again. */
    void discard();
  }
}
