package io.corral.cluster.bench.contenders;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One contender's library on one node. */
interface Client {
  Duration TTL = Duration.ofHours(1);

  /** The local tier's limit in entries, where a contender has no default that holds all keys. */
  int ROOMY = 100_000;

  /** The limit under which nearly every read misses locally. */
  int CRAMPED = 100;

  /** Returns once this node is at work with so many nodes, itself included. */
  default void awaitPeers(int nodes) {}

  Cache open(String name, boolean cramped, Origin origin);

  /** Starts a caller where this library's callers belong: on an event loop, or on a thread. */
  void start(Runnable caller);

  /** A read-through cache. A library that blocks answers before it returns. */
  interface Cache {
    void get(String key, BiConsumer<@Nullable Item, @Nullable Throwable> then);

    /** The library's quickest read of a key that is in local memory. */
    @Nullable Item hit(String key);

    void invalidate(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then);

    /** Frees the local tier of a cache that will not be read again. */
    void discard();

    default CompletableFuture<Item> get(String key) {
      CompletableFuture<Item> answer = new CompletableFuture<>();
      get(
          key,
          (item, failure) -> {
            if (item != null && item.isOf(key)) {
              answer.complete(item);
            } else {
              answer.completeExceptionally(new WrongAnswer(key, item, failure));
            }
          });
      return answer;
    }
  }
}
