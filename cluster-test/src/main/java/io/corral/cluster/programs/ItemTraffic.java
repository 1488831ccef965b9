package io.corral.cluster.programs;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Source;
import io.corral.cluster.changes.ItemTable;
import io.corral.cluster.history.Event;
import io.corral.cluster.history.Journal;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Random;

/** A node's barriers, and its readers of the {@link ItemTable}. Use it on one context. */
final class ItemTraffic {
  private static final int TICK_MILLIS = 25;

  private final Vertx vertx;
  private final String node;
  private final Journal journal;
  private final CorralCache<Integer> items;
  private final CorralCache<Integer> shelves;
  private final Calls calls;
  private final Random random;
  private final long timer;
  private long reads;
  private long localHits;
  private long passed;

  ItemTraffic(
      Vertx vertx, CacheOptions options, Queries origin, String node, Journal journal, long seed) {
    this.vertx = vertx;
    this.node = node;
    this.journal = journal;
    Corral corral = Corral.of(vertx);
    this.items =
        corral.cache(
            ItemTable.ITEM,
            Integer.class,
            options,
            (id, load) -> origin.number("items", "revision", id));
    this.shelves =
        corral.cache(
            ItemTable.SHELF,
            Integer.class,
            options,
            (id, load) -> {
              load.tag("items:shelf=" + id);
              return origin.number("shelves", "revision", id);
            });
    this.calls = new Calls(node, journal);
    this.random = new Random(seed);
    this.timer = vertx.setPeriodic(TICK_MILLIS, id -> tick());
  }

  Progress progress() {
    return new Progress(reads, localHits, passed);
  }

  /** Reads the keys the moment that it has passed, when a barrier that is too early would show. */
  Future<?> barrier(List<String> keys) {
    long began = System.nanoTime();
    Future<?> call =
        Catalog.isConfirmed(Corral.of(vertx).barrier())
            .map(
                sure -> {
                  journal.add(new Event.Barrier(node, began, System.nanoTime(), sure));
                  passed += sure ? 1 : 0;
                  keys.forEach(key -> calls.track(read(key)));
                  return sure;
                });
    calls.track(call);
    return call;
  }

  /** Ends when every call has. */
  Future<?> stop() {
    vertx.cancelTimer(timer);
    return calls.ended().andThen(ended -> journal.close());
  }

  private void tick() {
    if (calls.hasRoom()) {
      calls.track(read(ItemTable.ITEM + "-" + random.nextInt(ItemTable.ITEMS)));
      calls.track(read(ItemTable.SHELF + "-" + random.nextInt(ItemTable.SHELVES)));
    }
  }

  private Future<?> read(String key) {
    long began = System.nanoTime();
    return (key.startsWith(ItemTable.ITEM) ? items : shelves)
        .getEntry(key.substring(key.indexOf('-') + 1))
        .map(
            entry -> {
              journal.add(
                  new Event.Read(node, began, key, requireNonNull(entry.value()), entry.source()));
              localHits += entry.source() == Source.LOCAL ? 1 : 0;
              return ++reads;
            })
        .recover(
            failure -> {
              if (!(failure instanceof CorralException e && e.code() == ErrorCode.LOAD_FAILED)) {
                return failedFuture(failure);
              }
              journal.add(new Event.FailedQuery(node, began, System.nanoTime(), "" + failure));
              return succeededFuture(reads);
            });
  }
}
