package io.corral.cluster.programs;

import static io.corral.cluster.history.Event.ABSENT;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.WriteMode;
import io.corral.WriterOptions;
import io.corral.cluster.history.Event;
import io.corral.cluster.history.Event.Fate;
import io.corral.cluster.history.Journal;
import io.corral.cluster.http.Endpoint;
import io.vertx.core.Future;
import java.util.Objects;

/** A cache that writes to the warehouse, and records every call. Use it on one context. */
public final class Stock {
  /** On a Cluster, this name puts the queue on the shard that has the log, which fails over. */
  public static final String BEHIND = "stock";

  private final WriteMode mode;
  private final String node;
  private final Journal journal;
  private final CorralCache<Long> cache;
  private long reads;
  private long accepted;

  Stock(
      Corral corral,
      CacheOptions options,
      WriteMode mode,
      Endpoint warehouse,
      String node,
      Journal journal) {
    this.mode = mode;
    this.node = node;
    this.journal = journal;
    String path = "/" + mode + "/{key}?node=" + node;
    this.cache =
        corral.cache(
            mode == WriteMode.BEHIND ? BEHIND : "through",
            Long.class,
            options.setWriter(WriterOptions.url(warehouse.url(path)).setMode(mode)),
            (key, load) ->
                warehouse
                    .get(path.replace("{key}", key))
                    .map(reply -> Long.valueOf(reply.body().toString()))
                    .map(value -> value == ABSENT ? null : value));
  }

  Progress progress() {
    return new Progress(reads, 0, accepted);
  }

  Future<?> read(String key) {
    long began = System.nanoTime();
    return cache
        .get(key)
        .transform(
            read -> {
              if (read.failed()) {
                return isExcused(read.cause(), ErrorCode.LOAD_FAILED)
                    ? succeededFuture()
                    : failedFuture(read.cause());
              }
              long value = Objects.requireNonNullElse(read.result(), ABSENT);
              journal.add(new Event.Lookup(node, began, System.nanoTime(), mode, key, value));
              reads++;
              return succeededFuture();
            });
  }

  /** A put's value is the time at which it began, which no other write has. */
  Future<Fate> write(String key, boolean removal) {
    long began = System.nanoTime();
    journal.add(new Event.Offer(node, began, mode, key, removal ? ABSENT : began));
    return Catalog.isConfirmed(removal ? cache.remove(key) : cache.put(key, began))
        .map(sure -> sure ? Fate.ACCEPTED : Fate.UNCONFIRMED)
        .recover(
            failure ->
                isExcused(failure, ErrorCode.WRITE_FAILED)
                    ? succeededFuture(Fate.FAILED)
                    : failedFuture(failure))
        .map(
            fate -> {
              journal.add(new Event.Receipt(node, began, System.nanoTime(), mode, key, fate));
              accepted += fate == Fate.ACCEPTED ? 1 : 0;
              return fate;
            });
  }

  /** Write-behind's writes and misses fail while Redis does not answer. */
  private boolean isExcused(Throwable failure, ErrorCode code) {
    return mode == WriteMode.BEHIND && failure instanceof CorralException e && e.code() == code;
  }
}
