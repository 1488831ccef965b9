package io.corral.cluster.programs;

import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.cluster.history.Event;
import io.corral.cluster.history.Journal;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.outbox.PriceTable;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Random;

/** A node's readers of the prices in PostgreSQL, which only the outbox invalidates. */
final class PriceTraffic {
  private static final int TICK_MILLIS = 25;

  private final Vertx vertx;
  private final String node;
  private final Journal journal;
  private final CorralCache<Integer> prices;
  private final Calls calls;
  private final Random random;
  private final long timer;
  private long reads;

  PriceTraffic(
      Vertx vertx, CacheOptions options, Endpoint origin, String node, Journal journal, long seed) {
    this.vertx = vertx;
    this.node = node;
    this.journal = journal;
    this.prices =
        Corral.of(vertx)
            .cache(
                "product",
                Integer.class,
                options,
                (key, load) ->
                    origin.get("/" + key).map(reply -> Integer.valueOf(reply.body().toString())));
    this.calls = new Calls(node, journal);
    this.random = new Random(seed);
    this.timer = vertx.setPeriodic(TICK_MILLIS, id -> tick());
  }

  Progress progress() {
    return new Progress(reads, 0, 0);
  }

  /** Ends when every call has. */
  Future<?> stop() {
    vertx.cancelTimer(timer);
    return calls.ended().andThen(ended -> journal.close());
  }

  private void tick() {
    if (calls.hasRoom()) {
      calls.track(read("" + (1 + random.nextInt(PriceTable.PRODUCTS))));
    }
  }

  private Future<?> read(String key) {
    long began = System.nanoTime();
    return prices
        .getEntry(key)
        .map(
            entry -> {
              journal.add(
                  new Event.Read(node, began, key, requireNonNull(entry.value()), entry.source()));
              return ++reads;
            });
  }
}
