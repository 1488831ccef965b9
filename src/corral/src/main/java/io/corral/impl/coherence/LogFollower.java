package io.corral.impl.coherence;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.time.Loop;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Rules 2 and 10: keeps a node's view up with the log, which is what earns it a lease. */
final class LogFollower {
  private static final long INTERVAL = MILLISECONDS.toNanos(250);
  private static final long TIMEOUT = MILLISECONDS.toNanos(500);
  private static final String STOPPED = "the node has left the cluster";
  static final String DEPOSED =
      "Redis's address leads this node to a primary that has been replaced; check its DNS";

  /** Hears what the follower learns. */
  interface Listener {
    /** The log no longer goes on from the view's position. A cold reset has replaced the view. */
    void onReset(boolean cold);

    /**
     * A sync, sent at {@code askedAt}, has brought the view up to the head of the log.
     *
     * @param ride how long from then the node may ride
     */
    void onSynced(Log.Synced reply, long askedAt, long ride);

    /** A sync has brought a page of records, and so many more are to come. */
    void onBehind(long records);

    /** A sync has failed. */
    void onFailed(Throwable failure);
  }

  private final Settings settings;
  private final Loop loop;
  private final Log log;
  private final Roster roster;
  private final Setups setups;
  private final Route route;
  private final Listener listener;
  private final RedisClock clock = new RedisClock();

  private final LongAdder lapses = new LongAdder();
  private volatile View view;
  private boolean leased;
  private boolean veteran;
  private long veteranUntil;
  private String server = "";
  private long serverTrustEnd;
  private Promise<Void> next = Promise.promise();
  private Loop.Timer timer = Loop.Timer.NONE;
  private boolean syncing;
  private boolean wanted;
  private boolean stopped;

  LogFollower(
      Settings settings,
      Loop loop,
      Log log,
      Roster roster,
      Setups setups,
      Route route,
      Listener listener) {
    this.settings = settings;
    this.loop = loop;
    this.log = log;
    this.roster = roster;
    this.setups = setups;
    this.route = route;
    this.listener = listener;
    this.view = new View(Stamp.NONE, settings.logWindow(), clock);
  }

  View view() {
    return view;
  }

  RedisClock clock() {
    return clock;
  }

  Route route() {
    return route;
  }

  Log.Asker caller() {
    return new Log.Asker(view.stamp(), setups.longestHold(), server, serverTrustEnd);
  }

  long lapses() {
    return lapses.sum();
  }

  boolean isStopped() {
    return stopped;
  }

  /** Syncs as soon as it can. The future is that of a sync sent after this call. */
  Future<Void> sync() {
    if (stopped) {
      return failedFuture(STOPPED);
    }
    Future<Void> synced = next.future();
    wanted = true;
    if (!syncing) {
      beginRound();
    }
    return synced;
  }

  /** Applies records from a writer. Succeeds only once the view has reached the last of them. */
  Future<Void> catchUp(Records records) {
    view.apply(records);
    if (hasApplied(records)) {
      return succeededFuture();
    }
    return sync()
        .compose(synced -> hasApplied(records) ? succeededFuture() : failedFuture("another epoch"));
  }

  boolean hasApplied(Records records) {
    return view.stamp().reaches(records.end());
  }

  void stop() {
    stopped = true;
    view.dropLease();
    timer.cancel();
    next.tryFail(STOPPED);
  }

  private void beginRound() {
    Promise<Void> round = next;
    next = Promise.promise();
    syncing = true;
    wanted = false;
    timer.cancel();
    send(round);
  }

  private void send(Promise<Void> round) {
    // Timed from before the call: the reply may wait out a pause while Redis goes on counting.
    long askedAt = loop.now();
    Log.Wish wish = setups.wish();
    Future<Long> dialled = route.beforeSync();
    loop.within(TIMEOUT, dialled.compose(trustEnd -> call(wish, askedAt, trustEnd)))
        .transform(answer -> stopped ? failedFuture(STOPPED) : accept(answer, askedAt, dialled))
        .onComplete(
            (reply, failure) -> {
              if (stopped) {
                round.fail(STOPPED);
              } else if (failure != null) {
                countLapse();
                listener.onFailed(failure);
                round.fail(failure);
                endRound(askedAt);
              } else if (follow(reply, wish, askedAt)) {
                long ride = reply.mayRide() ? Math.min(wish.ride(), setups.ride()) : 0;
                listener.onSynced(reply, askedAt, ride);
                round.complete();
                endRound(askedAt);
              } else {
                listener.onBehind(reply.head() - view.stamp().seq());
                send(round);
              }
            });
  }

  private Future<Log.Synced> call(Log.Wish wish, long askedAt, long trustEnd) {
    // Dialling may have outlasted this round, or the trust in its own connection.
    if (stopped || loop.now() >= Math.min(askedAt + TIMEOUT, trustEnd)) {
      return failedFuture("connecting to Redis takes too long");
    }
    List<Long> known = roster.members().stream().filter(node -> !roster.hasDeparted(node)).toList();
    return log.sync(
        caller(),
        new Log.Sync(
            roster.self(),
            setups.address(),
            roster.version(),
            veteran,
            setups.isWitnessed(),
            wish,
            route.arrival(known)));
  }

  /** Rule 24: notes the epoch that has answered, and refuses one that has ended. */
  private Future<Log.Synced> accept(
      AsyncResult<Log.Synced> answer, long askedAt, Future<Long> trustEnd) {
    if (answer.cause() instanceof Log.Closed closed) {
      // The epoch waits to be told that this node has given up the one before.
      wanted |= closed.epoch() != route.lastHeardOf();
      return route.reach(closed.epoch(), closed.ended(), trustEnd.result())
          ? failedFuture(closed)
          : failedFuture(DEPOSED);
    } else if (answer.failed()) {
      return failedFuture(answer.cause());
    }
    Log.Synced reply = answer.result();
    if (!route.reach(reply.epoch(), reply.ended(), trustEnd.result())) {
      return failedFuture(DEPOSED);
    }
    clock.observe(reply.time(), askedAt, loop.now());
    server = reply.server();
    serverTrustEnd = reply.time() + trustEnd.result() - loop.now();
    return succeededFuture(reply);
  }

  /** Returns whether the view has reached the head, and so has its lease renewed. */
  private boolean follow(Log.Synced reply, Log.Wish wish, long askedAt) {
    countLapse();
    setups.onSynced(reply);
    Stamp from = reply.records().after();
    // Records from writers may have carried the view past the gap since the call was sent.
    if (reply.reset() && !view.stamp().reaches(from)) {
      reset(reply.records());
      countLapse();
    }
    view.apply(reply.records());
    if (view.stamp().seq() < reply.head()) {
      return false;
    }
    view.extendLease(askedAt + Math.min(wish.lease(), setups.lease()) - Settings.MARGIN);
    leased = view.isLeased(loop.now());
    roster.replace(reply.roster(), reply.version());
    if (reply.admitted()) {
      veteranUntil = askedAt + setups.standing() - Settings.MARGIN;
    }
    return true;
  }

  private void countLapse() {
    boolean was = leased;
    leased = view.isLeased(loop.now());
    if (was && !leased) {
      lapses.increment();
    }
  }

  private void reset(Records first) {
    Stamp from = first.after();
    boolean newcomer = view.stamp().equals(Stamp.NONE);
    long now = loop.now();
    if (from.epoch() != view.stamp().epoch()) {
      veteran = now < veteranUntil;
      roster.forgetMembers();
    }
    // While it is leased, no invalidation has succeeded without this node; and from seq 0, it
    // misses none of the new epoch's.
    boolean warm = view.isLeased(now) && from.seq() == 0;
    if (warm) {
      view.enter(from.epoch());
    } else {
      view.dropLease();
      view = new View(from, settings.logWindow(), clock);
      if (!newcomer) {
        view.missedUntil(now);
      } else if (from.seq() > 0 && first.times().length > 0) {
        view.missedUntil(clock.toLocal(first.times()[0]));
      }
    }
    // Redis has yet to hear of the new position, and whether this node is a veteran.
    wanted = true;
    listener.onReset(!warm);
  }

  private void endRound(long askedAt) {
    syncing = false;
    if (!stopped) {
      timer = loop.schedule(wanted ? 0 : askedAt + INTERVAL - loop.now(), this::beginRound);
    }
  }
}
