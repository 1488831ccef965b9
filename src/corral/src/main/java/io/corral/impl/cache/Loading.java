package io.corral.impl.cache;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.config.Text;
import io.corral.impl.flight.CacheKey;
import io.corral.impl.flight.Cooldowns;
import io.corral.impl.flight.Cycles;
import io.corral.impl.flight.LoadLimiter;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Calls a cache's loaders, within its limits, and gives each result its stamp. */
final class Loading {
  private final String cache;
  private final long minReloadInterval;
  private final Protocol protocol;
  private final Loop loop;
  private final Tiers tiers;
  private final Counters<CacheEvent> counters;
  private final LongSupplier arrivals;
  private final LoadLimiter limiter;
  private final Lifetimes lifetimes;
  private final Cooldowns cooldowns;
  private final QueuedWrites queued;
  private final LoadMeters meters;
  private final Map<CacheKey, Call> running = new HashMap<>();

  Loading(
      String cache,
      CacheOptions options,
      Protocol protocol,
      Tiers tiers,
      Backlog backlog,
      Counters<CacheEvent> counters,
      LoadMeters meters,
      LongSupplier arrivals) {
    this.meters = meters;
    this.cache = cache;
    this.minReloadInterval = options.getMinReloadInterval().toNanos();
    this.protocol = protocol;
    this.loop = protocol.loop();
    this.tiers = tiers;
    this.counters = counters;
    this.arrivals = arrivals;
    this.limiter =
        new LoadLimiter(loop, cache, options, () -> counters.increment(CacheEvent.LOAD_ABANDONED));
    this.lifetimes = tiers.lifetimes();
    this.cooldowns = new Cooldowns(loop);
    this.queued = new QueuedWrites(cache, options, backlog, loop, tiers);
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
    Call call = running.get(key);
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
   */
  Future<Found> load(Read read, @Nullable Copy known, Runnable decided) {
    Order order = new Order(read, known, now(), Promise.promise());
    Future<Backlog.@Nullable Pending> look =
        queued.needLook() ? queued.find(read.key().key()) : succeededFuture();
    look.onComplete(
        (write, failure) -> {
          if (failure != null) {
            order.result().fail(failure);
          } else if (write != null) {
            order.result().complete(fromQueue(order, write));
          } else if (read.batch() != null && read.origin().takesBatches()) {
            read.batch().add(order);
          } else {
            call(List.of(order));
          }
          decided.run();
        });
    return order.result().future();
  }

  private Found fromQueue(Order order, Backlog.Pending write) {
    Stored stored =
        lifetimes.storeWritten(
            Origin.Loaded.of(write.content()),
            Parent.Inheritance.NONE,
            order.placed().stamp(),
            order.read().query().isBypassed());
    return new Found.Own(stored, order.placed().arrivals(), false);
  }

  private Moment now() {
    return new Moment(tiers.view().stamp(), arrivals.getAsLong());
  }

  /** Calls the loader once, for orders that all have the same one. */
  void call(List<Order> orders) {
    Call call = new Call(orders);
    Read first = orders.get(0).read();
    boolean warming = first.query().root() == Query.Purpose.WARM;
    Future<List<Found.Own>> result = limiter.run(call::begin, warming);
    if (!call.begun && !result.isComplete()) {
      counters.increment(CacheEvent.LOAD_QUEUED);
      if (!warming) {
        call.leaveQueue = meters.watch().queue(first.key().key());
      }
    }
    result.onComplete(call::end);
  }

  private final class Call {
    private final List<Order> orders;
    private final Origin origin;
    private final Set<CacheKey> keys;
    private final Cycles.Waiter waiter;
    private Stamp stamp = Stamp.NONE;
    private boolean begun;
    private long begunAt;
    private CallWatch.@Nullable Call watched;
    private Runnable leaveQueue = () -> {};

    Call(List<Order> orders) {
      this.orders = orders;
      this.origin = orders.get(0).read().origin();
      this.keys = new HashSet<>();
      orders.forEach(order -> keys.add(order.read().key()));
      this.waiter = protocol.cycles().new Waiter(keys);
    }

    Future<List<Found.Own>> begin(LoadLimiter.Permit permit) {
      if (!origin.isAvailable() || (orders.size() > 1 && !origin.takesBatches())) {
        return failedFuture(new Origin.Withdrawn());
      }
      begun = true;
      leaveQueue.run();
      // Before the loader runs, never after:
      //   1. the loader reads v1             2. a writer commits v2 and invalidates
      //   3. the loader returns
      // A stamp taken at 3 would say that v1 reflects the invalidation.
      Moment called = now();
      stamp = called.stamp();
      // For the same reason, before the look in the queue: a write may have been queued since.
      boolean looked = queued.needLook();
      begunAt = loop.now();
      watched = meters.watch().begin(orders.get(0).read().key().key());
      for (CacheKey key : keys) {
        running.put(key, this);
        cooldowns.start(key.slot(), minReloadInterval);
      }
      Children children = new Children(permit, waiter);
      List<Origin.Request> requests = new ArrayList<>(orders.size());
      orders.forEach(order -> requests.add(requestOf(order, children)));
      return origin
          .load(requests)
          .recover(failure -> failedFuture(explain(failure)))
          .map(
              results -> {
                List<Found.Own> values = new ArrayList<>();
                for (Origin.Loaded loaded : results) {
                  Parent.Inheritance inherited = requests.get(values.size()).parent().inheritance();
                  Order order = orders.get(values.size());
                  Moment moment = looked ? order.placed() : called;
                  Stored stored =
                      lifetimes.store(order.read(), loaded, inherited, moment.stamp(), begunAt);
                  values.add(
                      new Found.Own(
                          stored, moment.arrivals(), loaded.noStore() || inherited.noStore()));
                }
                return values;
              });
    }

    private Origin.Request requestOf(Order order, Children children) {
      Read read = order.read();
      Copy known = order.known();
      boolean revisable =
          known != null && known.stored().canBeKept() && tiers.isLeased() && tiers.isValid(known);
      return new Origin.Request(
          read.key().key(),
          revisable && !read.query().isBypassed() ? known : null,
          lifetimes.mayLag(read.key(), known),
          new Parent(read.key(), read.query(), children, protocol));
    }

    private Throwable explain(Throwable failure) {
      if (failure instanceof Origin.Withdrawn || failure instanceof CorralException) {
        return failure;
      }
      Throwable cause =
          failure instanceof Origin.Failure ? requireNonNull(failure.getCause()) : failure;
      String which =
          orders.size() == 1
              ? Text.quote(orders.get(0).read().key().key())
              : orders.size() + " keys";
      // A nested read's failure names its own key. A word from each parent would bury it.
      String context =
          cause instanceof CorralException
              ? ""
              : "cache " + cache + " could not load " + which + ": ";
      return new CorralException(ErrorCode.LOAD_FAILED, context + Text.reason(cause), cause);
    }

    private void count(AsyncResult<List<Found.Own>> result) {
      ErrorCode code = result.cause() instanceof CorralException e ? e.code() : null;
      boolean late = code == ErrorCode.LOAD_TIMEOUT;
      if (code == ErrorCode.BAD_REQUEST) {
        // The key does not fit the loader's URL, and the origin has not been asked. It cannot be
        // refused sooner: a tier or another loader may well have such a key.
        return;
      }
      if (!begun) {
        if (code != null) {
          counters.increment(late ? CacheEvent.LOAD_WAITED_OUT : CacheEvent.LOAD_REFUSED);
        }
        return;
      }
      meters.times().accept(loop.now() - begunAt);
      for (Order order : orders) {
        Read read = order.read();
        meters.keys().onLoaded(read.key().key(), read.query().root() == Query.Purpose.REFRESH);
      }
      counters.of(CacheEvent.KEY_LOADED).add(orders.size());
      if (result.succeeded()) {
        boolean absent = true;
        for (Found.Own own : result.result()) {
          absent &= own.stored().content() == null;
        }
        counters.increment(absent ? CacheEvent.LOAD_ABSENT : CacheEvent.LOAD_FOUND);
      } else {
        counters.increment(late ? CacheEvent.LOAD_TIMED_OUT : CacheEvent.LOAD_FAILED);
      }
    }

    void end(AsyncResult<List<Found.Own>> result) {
      keys.forEach(key -> running.remove(key, this));
      leaveQueue.run();
      count(result);
      if (watched != null) {
        watched.end(result.cause());
      } else if (result.cause() instanceof CorralException refusal) {
        meters.watch().onEnded(refusal);
      }
      if (orders.size() > 1 && waiter.hasAborted()) {
        // One of its keys may need another, which is no cycle once they are apart.
        orders.forEach(order -> call(List.of(order)));
        return;
      }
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
