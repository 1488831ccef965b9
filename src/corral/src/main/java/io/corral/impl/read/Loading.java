package io.corral.impl.read;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.election.Cooldowns;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.load.QueueLookup;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Incoming;
import io.corral.impl.read.Order.Moment;
import io.corral.impl.tier.Lifetimes;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Inheritance;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets the values that a cache's flights order: from its queue of writes, or by a {@link
 * LoaderCall}.
 */
final class Loading {
  private final Reading reading;
  private final long minReloadInterval;
  private final Loop loop;
  private final Tiers tiers;
  private final LongSupplier arrivals;
  private final Consumer<Copy> onLateValue;
  private final LoadLimiter limiter;
  private final Lifetimes lifetimes;
  private final Cooldowns cooldowns;
  private final QueuedWrites queued;
  private final Forecast forecast = new Forecast();
  private final Map<CacheKey, LoaderCall> running = new HashMap<>();

  Loading(Reading reading, LongSupplier arrivals, Consumer<Copy> onLateValue) {
    this.onLateValue = onLateValue;
    this.reading = reading;
    this.minReloadInterval = reading.options().getMinReloadInterval().toNanos();
    this.loop = reading.loop();
    this.tiers = reading.tiers();
    this.arrivals = arrivals;
    this.limiter =
        new LoadLimiter(
            loop,
            reading.cache(),
            reading.options(),
            () -> reading.listener().on(CacheEvent.LOAD_ABANDONED));
    this.lifetimes = tiers.lifetimes();
    this.cooldowns = reading.election().cooldowns();
    this.queued = new QueuedWrites(reading);
  }

  LoadLimiter limiter() {
    return limiter;
  }

  Forecast forecast() {
    return forecast;
  }

  long minReloadInterval() {
    return minReloadInterval;
  }

  /**
   * How much of the {@code minReloadInterval} is left since this node last began to load the key.
   */
  long cooldown(CacheKey key) {
    return minReloadInterval == 0 ? 0 : cooldowns.remaining(key.slot());
  }

  /** A result that is for one caller alone spares nobody a load, so nobody need wait after it. */
  void endCooldown(CacheKey key) {
    cooldowns.end(key.slot());
  }

  /** How long this node's loader has been running for the key, or null if it is not. */
  @Nullable Long runningFor(CacheKey key) {
    LoaderCall call = running.get(key);
    return call == null ? null : loop.now() - call.begunAt();
  }

  /** Whether a value may be had without a loader, from the queue of writes. */
  boolean readsQueue() {
    return queued.isInUse();
  }

  /**
   * Loads a key now, or with the rest of its read's batch, unless a write of it is queued.
   *
   * @param decided runs once it has joined the batch, or will not
   * @param holder is given the charge for a value, and retains it
   */
  Future<Found> load(Read read, @Nullable Copy known, Runnable decided, Consumer<Charge> holder) {
    Order order = new Order(read, known, now(), holder, Promise.promise());
    Future<QueueLookup.@Nullable Pending> look =
        queued.needLook() ? queued.find(read.key().key()) : succeededFuture();
    look.onComplete(
        (write, failure) -> {
          if (failure != null) {
            order.result().fail(failure);
          } else if (write != null) {
            succeededFuture(write)
                .map(pending -> fromQueue(order, pending))
                .onComplete(order.result());
          } else if (read.batch() != null && read.origin().takesBatches()) {
            read.batch().add(order);
          } else {
            call(List.of(order));
          }
          decided.run();
        });
    return order.result().future();
  }

  private Found fromQueue(Order order, QueueLookup.Pending write) {
    Loaded written = Loaded.of(write.content());
    Incoming incoming = tiers.loads().unreserved();
    try {
      incoming.settle(written.size());
      order.holder().accept(incoming.charge());
    } finally {
      incoming.charge().release();
    }
    Stored stored =
        lifetimes.storeWritten(
            written, Inheritance.NONE, order.placed().stamp(), order.read().query().isBypassed());
    return new Found.Own(stored, order.placed().arrivals(), false);
  }

  private Moment now() {
    return new Moment(tiers.view().stamp(), arrivals.getAsLong());
  }

  /**
   * Calls the loader that the orders all have: once, unless their values would be too much at once.
   */
  void call(List<Order> orders) {
    call(orders, /* seen= */ 0);
  }

  /** The same again, after so many bytes of their values have found no room. */
  void call(List<Order> orders, long seen) {
    int most = Math.min(orders.size(), tiers.loads().valuesASlice(0));
    for (int from = 0; from < orders.size(); from += most) {
      List<Order> slice = orders.subList(from, Math.min(orders.size(), from + most));
      long share = seen == 0 ? 0 : Math.max(1, seen * slice.size() / orders.size());
      new LoaderCall(reading, this, slice, share).start();
    }
  }

  /** Notes that the loader is being called for these keys, and returns the stamp of that moment. */
  Moment stamp(LoaderCall call, Set<CacheKey> keys) {
    for (CacheKey key : keys) {
      running.put(key, call);
      cooldowns.start(key.slot(), minReloadInterval);
    }
    return now();
  }

  void onEnded(LoaderCall call, Set<CacheKey> keys) {
    keys.forEach(key -> running.remove(key, call));
  }

  /**
   * Rule 5: stores a value whose readers have timed out. It has the stamp of its start, as any
   * other.
   */
  void storeLate(CacheKey key, Stored stored, Charge charge) {
    Copy copy = tiers.copyOf(key, stored);
    Copy held = tiers.local().peek(key.key());
    boolean outdone = held != null && held.begunAt() > copy.begunAt() && tiers.isFresh(held);
    if (tiers.isFresh(copy) && !outdone) {
      reading.listener().on(CacheEvent.STORED_LATE);
      tiers.shared().write(key, stored, charge);
      onLateValue.accept(tiers.keep(copy));
    }
  }

  /** Whether a load that begins now must have looked in the queue of writes. */
  boolean needsLook() {
    return queued.needLook();
  }
}
