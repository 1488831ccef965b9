package io.corral.impl.read;

import static io.vertx.core.Future.failedFuture;
import static java.util.Objects.requireNonNullElseGet;

import io.corral.CorralException;
import io.corral.impl.coherence.Position;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.election.Cycles;
import io.corral.impl.event.LoadListener;
import io.corral.impl.event.Purpose;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Children;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Incoming;
import io.corral.impl.read.Order.Moment;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One call of a loader: it waits for a permit and for room, and gives each result its stamp. */
final class LoaderCall {
  private final Reading reading;
  private final Loading loading;
  private final Loop loop;
  private final Tiers tiers;
  private final List<Order> orders;
  private final Origin origin;
  private final Set<CacheKey> keys = new HashSet<>();
  private final List<String> names = new ArrayList<>(1);
  private final Cycles.Waiter waiter;
  private final LoadListener listener;
  private final long seen;
  private @Nullable Incoming room;
  private TraceSpan span = TraceSpan.NONE;
  private boolean tooMany;
  private boolean ended;
  private Stamp stamp = Stamp.NONE;
  private boolean begun;
  private long begunAt;

  /**
   * A call is repeated, once, if its values are more than there was room for.
   *
   * @param seen how many bytes came the first time, or 0 if this is the first
   */
  LoaderCall(Reading reading, Loading loading, List<Order> orders, long seen) {
    this.reading = reading;
    this.loading = loading;
    this.loop = reading.loop();
    this.tiers = reading.tiers();
    this.seen = seen;
    Read first = orders.get(0).read();
    for (Order order : orders) {
      keys.add(order.read().key());
      names.add(order.read().key().key());
    }
    this.orders = orders;
    this.origin = first.origin();
    this.waiter = reading.cycles().new Waiter(keys);
    this.listener = reading.listener().onLoad(first.caller(), names);
  }

  void start() {
    boolean warming = orders.get(0).read().caller().purpose() == Purpose.WARM;
    Future<List<Found.Own>> result = loading.limiter().run(this::makeRoom, warming);
    if (!begun && !result.isComplete()) {
      listener.onQueued();
    }
    result.onComplete(this::end);
  }

  long begunAt() {
    return begunAt;
  }

  private Future<List<Found.Own>> makeRoom(LoadLimiter.Permit permit) {
    Future<Incoming> reserved =
        seen > 0
            ? tiers.loads().reserveForSure(orders.size(), seen)
            : tiers.loads().reserve(orders.size());
    boolean waits = !reserved.isComplete();
    return reserved.compose(
        incoming -> {
          if (ended) {
            incoming.charge().release();
            return failedFuture("the load has timed out");
          }
          room = incoming;
          // Larger values may have come while it waited.
          tooMany = orders.size() > tiers.loads().valuesASlice(0);
          if (tooMany) {
            return failedFuture(new Origin.Withdrawn());
          }
          incoming.onPause(permit::restart);
          if (waits) {
            permit.restart();
          }
          return begin(permit, incoming);
        });
  }

  private Future<List<Found.Own>> begin(LoadLimiter.Permit permit, Incoming incoming) {
    if (!origin.isAvailable() || (orders.size() > 1 && !origin.takesBatches())) {
      return failedFuture(new Origin.Withdrawn());
    }
    begun = true;
    // Before the loader runs, never after:
    //   1. the loader reads v1             2. a writer commits v2 and invalidates
    //   3. the loader returns
    // A stamp taken at 3 would say that v1 reflects the invalidation.
    Moment called = loading.stamp(this, keys);
    stamp = called.stamp();
    // For the same reason, before the look in the queue: a write may have been queued since.
    boolean looked = loading.needsLook();
    begunAt = loop.now();
    listener.onBegun();
    Children children = new Children(permit, incoming, waiter);
    Read first = orders.get(0).read();
    span = first.caller().span().child("load", names);
    Parent batch = orders.size() > 1 ? parentOf(first, children) : null;
    List<Origin.Request> requests = new ArrayList<>(orders.size());
    for (Order order : orders) {
      Parent parent = parentOf(order.read(), children);
      requests.add(requestOf(order, batch == null ? parent : parent.in(batch), incoming));
    }
    return whileHolding(permit, incoming, origin.load(requests))
        .recover(
            failure ->
                failedFuture(
                    requireNonNullElseGet(
                        incoming.refusal(), () -> LoadFailures.explain(reading, names, failure))))
        .map(
            results -> {
              long[] sizes = new long[results.size()];
              Arrays.setAll(sizes, i -> results.get(i).size());
              incoming.settle(sizes);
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
              if (ended && !waiter.hasAborted()) {
                for (int i = 0; i < values.size(); i++) {
                  CacheKey key = orders.get(i).read().key();
                  loading.storeLate(key, values.get(i).stored(), incoming.charge());
                }
              }
              return values;
            });
  }

  /**
   * A loader that hangs keeps its reads in memory, and may yet bring values. So both stay charged
   * for as long as it has its permit. After that, nothing leads from its future back to them.
   */
  private Future<List<Loaded>> whileHolding(
      LoadLimiter.Permit permit, Incoming incoming, Future<List<Loaded>> load) {
    List<Charge> held = new ArrayList<>(1 + orders.size());
    held.add(incoming.charge());
    orders.forEach(order -> held.add(order.read().charge()));
    held.removeIf(charge -> !charge.tryRetain());
    Promise<List<Loaded>> loaded = Promise.promise();
    AtomicReference<@Nullable Promise<List<Loaded>>> link = new AtomicReference<>(loaded);
    permit.onEnd(
        () -> {
          link.set(null);
          held.forEach(Charge::release);
        });
    load.onComplete(
        result -> {
          Promise<List<Loaded>> waiting = link.get();
          if (waiting != null) {
            waiting.handle(result);
          }
        });
    return loaded.future();
  }

  private Found.Own valueOf(Read read, Loaded given, Inheritance ofParts, Moment moment) {
    Inheritance inherited = tiers.rowTags().complete(given, ofParts);
    Position asOf = origin.asOf();
    Loaded loaded =
        asOf == null || isStillTrue(asOf, read, given, inherited) ? given : given.unstored();
    Stored stored =
        tiers
            .lifetimes()
            .store(
                read.key(),
                read.query().isBypassed(),
                read.isFor(Purpose.WARM),
                loaded,
                inherited,
                moment.stamp(),
                asOf == null ? begunAt : asOf.at());
    return new Found.Own(stored, moment.arrivals(), loaded.noStore() || inherited.noStore());
  }

  /** Rule 30: whether a load that began now could have found the same. */
  private boolean isStillTrue(Position asOf, Read read, Loaded loaded, Inheritance inherited) {
    long[] scopes = Stored.scopes(read.key(), loaded.content(), loaded.tags(), inherited.scopes());
    boolean hasHeardOfAll = tiers.isLeased() && !tiers.owesSwitchBack();
    return hasHeardOfAll && asOf.isCurrent(tiers.view(), scopes);
  }

  private Origin.Request requestOf(Order order, Parent parent, Incoming incoming) {
    Read read = order.read();
    Copy known = order.known();
    boolean revisable =
        known != null && known.stored().canBeKept() && tiers.isLeased() && tiers.isValid(known);
    return new Origin.Request(
        read.key().key(),
        revisable && !read.query().isBypassed() ? known : null,
        tiers.lifetimes().mayLag(read.key(), known),
        parent,
        incoming,
        span);
  }

  private Parent parentOf(Read read, Children children) {
    return new Parent(
        read.key(),
        read.query().parent(),
        read.caller().purpose(),
        children,
        loop,
        tiers.coherence());
  }

  private void end(AsyncResult<List<Found.Own>> result) {
    ended = true;
    span.end(result.cause());
    loading.onEnded(this, keys);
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
    Incoming incoming = room;
    if (incoming != null) {
      if (result.succeeded() && !aborted) {
        orders.forEach(order -> order.holder().accept(incoming.charge()));
      }
      // Its timer may outlast this call, and must not keep the values.
      incoming.onPause(() -> {});
      incoming.charge().release();
    }
    if (aborted) {
      // One of its keys may need another, which is no cycle once they are apart.
      orders.forEach(order -> loading.call(List.of(order)));
    } else if (tooMany) {
      loading.call(orders, seen);
    } else if (result.failed()
        && seen == 0
        && loading.minReloadInterval() == 0
        && incoming != null
        && incoming.surprise() > 0) {
      loading.call(orders, incoming.surprise());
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
