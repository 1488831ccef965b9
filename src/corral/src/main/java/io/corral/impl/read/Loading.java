package io.corral.impl.read;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.config.Text;
import io.corral.impl.election.Cooldowns;
import io.corral.impl.election.Cycles;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.LoadListener;
import io.corral.impl.event.Purpose;
import io.corral.impl.load.Children;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.load.QueueLookup;
import io.corral.impl.memory.Arrival;
import io.corral.impl.memory.Charge;
import io.corral.impl.read.Order.Moment;
import io.corral.impl.tier.Lifetimes;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Inheritance;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Stored;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Calls a cache's loaders, within its limits, and gives each result its stamp. */
final class Loading {
  private final Reading reading;
  private final long minReloadInterval;
  private final Loop loop;
  private final Tiers tiers;
  private final LongSupplier arrivals;
  private final LoadLimiter limiter;
  private final Lifetimes lifetimes;
  private final Cooldowns cooldowns;
  private final QueuedWrites queued;
  private final Map<CacheKey, LoaderCall> running = new HashMap<>();

  Loading(Reading reading, LongSupplier arrivals) {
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
    this.cooldowns = new Cooldowns(loop);
    this.queued = new QueuedWrites(reading);
  }

  LoadLimiter limiter() {
    return limiter;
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
    return call == null ? null : loop.now() - call.begunAt;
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
    Arrival arrival = tiers.loads().unreserved();
    try {
      arrival.settle(written.size());
      order.holder().accept(arrival.charge());
    } finally {
      arrival.charge().release();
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
    call(orders, /* mayRepeat= */ true);
  }

  private void call(List<Order> orders, boolean mayRepeat) {
    int most = tiers.loads().valuesASlice(0);
    for (int from = 0; from < orders.size(); from += Math.min(most, orders.size())) {
      start(
          new LoaderCall(
              orders.subList(from, from + Math.min(most, orders.size() - from)), mayRepeat));
    }
  }

  private void start(LoaderCall call) {
    boolean warming = call.orders.get(0).read().caller().purpose() == Purpose.WARM;
    Future<List<Found.Own>> result = limiter.run(call::makeRoom, warming);
    if (!call.begun && !result.isComplete()) {
      call.listener.onQueued();
    }
    result.onComplete(call::end);
  }

  private final class LoaderCall {
    private final List<Order> orders;
    private final Origin origin;
    private final Set<CacheKey> keys = new HashSet<>();
    private final Cycles.Waiter waiter;
    private final LoadListener listener;
    private final boolean mayRepeat;
    private @Nullable Arrival room;
    private boolean ended;
    private Stamp stamp = Stamp.NONE;
    private boolean begun;
    private long begunAt;

    LoaderCall(List<Order> orders, boolean mayRepeat) {
      this.mayRepeat = mayRepeat;
      Read first = orders.get(0).read();
      List<String> names = new ArrayList<>(orders.size());
      for (Order order : orders) {
        keys.add(order.read().key());
        names.add(order.read().key().key());
      }
      this.orders = orders;
      this.origin = first.origin();
      this.waiter = reading.cycles().new Waiter(keys);
      this.listener = reading.listener().onLoad(first.caller(), names);
    }

    Future<List<Found.Own>> makeRoom(LoadLimiter.Permit permit) {
      Future<Arrival> reserved = tiers.loads().reserve(orders.size());
      boolean waits = !reserved.isComplete();
      return reserved.compose(
          arrival -> {
            if (ended) {
              arrival.charge().release();
              return failedFuture("the load has timed out");
            }
            room = arrival;
            if (waits) {
              permit.restart();
            }
            return begin(permit, arrival);
          });
    }

    private Future<List<Found.Own>> begin(LoadLimiter.Permit permit, Arrival arrival) {
      if (!origin.isAvailable() || (orders.size() > 1 && !origin.takesBatches())) {
        return failedFuture(new Origin.Withdrawn());
      }
      begun = true;
      // Before the loader runs, never after:
      //   1. the loader reads v1             2. a writer commits v2 and invalidates
      //   3. the loader returns
      // A stamp taken at 3 would say that v1 reflects the invalidation.
      Moment called = now();
      stamp = called.stamp();
      // For the same reason, before the look in the queue: a write may have been queued since.
      boolean looked = queued.needLook();
      begunAt = loop.now();
      listener.onBegun();
      for (CacheKey key : keys) {
        running.put(key, this);
        cooldowns.start(key.slot(), minReloadInterval);
      }
      Children children = new Children(permit, arrival, waiter);
      List<Origin.Request> requests = new ArrayList<>(orders.size());
      orders.forEach(order -> requests.add(requestOf(order, children, arrival)));
      return origin
          .load(requests)
          .recover(
              failure ->
                  failedFuture(requireNonNullElseGet(arrival.refusal(), () -> explain(failure))))
          .map(
              results -> {
                long[] sizes = new long[results.size()];
                Arrays.setAll(sizes, i -> results.get(i).size());
                arrival.settle(sizes);
                List<Found.Own> values = new ArrayList<>(results.size());
                for (int i = 0; i < results.size(); i++) {
                  Order order = orders.get(i);
                  values.add(
                      valueOf(
                          order.read(),
                          results.get(i),
                          requests.get(i).parent().inheritance(),
                          looked ? order.placed() : called));
                }
                return values;
              });
    }

    private Found.Own valueOf(Read read, Loaded loaded, Inheritance inherited, Moment moment) {
      Stored stored =
          lifetimes.store(
              read.key(),
              read.query().isBypassed(),
              read.isFor(Purpose.WARM),
              loaded,
              inherited,
              moment.stamp(),
              begunAt);
      return new Found.Own(stored, moment.arrivals(), loaded.noStore() || inherited.noStore());
    }

    private Origin.Request requestOf(Order order, Children children, Arrival arrival) {
      Read read = order.read();
      Copy known = order.known();
      boolean revisable =
          known != null && known.stored().canBeKept() && tiers.isLeased() && tiers.isValid(known);
      return new Origin.Request(
          read.key().key(),
          revisable && !read.query().isBypassed() ? known : null,
          lifetimes.mayLag(read.key(), known),
          new Parent(
              read.key(),
              read.query().parent(),
              read.caller().purpose(),
              children,
              loop,
              tiers.coherence()),
          arrival);
    }

    private Throwable explain(Throwable failure) {
      if (failure instanceof Origin.Withdrawn || failure instanceof CorralException) {
        return failure;
      }
      Throwable cause =
          failure instanceof Origin.LoaderFailure ? requireNonNull(failure.getCause()) : failure;
      String which =
          orders.size() == 1
              ? Text.quote(orders.get(0).read().key().key())
              : orders.size() + " keys";
      // A nested read's failure names its own key. A word from each parent would bury it.
      String context =
          cause instanceof CorralException
              ? ""
              : "cache " + reading.cache() + " could not load " + which + ": ";
      return new CorralException(ErrorCode.LOAD_FAILED, context + Text.reason(cause), cause);
    }

    void end(AsyncResult<List<Found.Own>> result) {
      ended = true;
      keys.forEach(key -> running.remove(key, this));
      if (result.succeeded()) {
        boolean found = false;
        for (Found.Own own : result.result()) {
          found |= own.stored().content() != null;
        }
        listener.onLoaded(found);
      } else {
        listener.onFailed(result.cause());
      }
      boolean aborted = orders.size() > 1 && waiter.hasAborted();
      Arrival arrival = room;
      if (arrival != null) {
        if (result.succeeded() && !aborted) {
          orders.forEach(order -> order.holder().accept(arrival.charge()));
        }
        arrival.charge().release();
      }
      if (aborted) {
        // One of its keys may need another, which is no cycle once they are apart.
        orders.forEach(order -> call(List.of(order)));
      } else if (result.failed() && mayRepeat && arrival != null && arrival.isWorthAnotherTry()) {
        call(orders, /* mayRepeat= */ false);
      } else {
        answer(result);
      }
    }

    private void answer(AsyncResult<List<Found.Own>> result) {
      for (int i = 0; i < orders.size(); i++) {
        Promise<Found> promise = orders.get(i).result();
        if (result.cause() instanceof CorralException failure) {
          promise.complete(new Found.Failed(failure, stamp));
        } else {
          promise.complete(result.succeeded() ? result.result().get(i) : null, result.cause());
        }
      }
    }
  }
}
