package io.corral.impl.coherence;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.vertx.core.Future;
import io.vertx.core.Promise;

/** Rule 2: keeps a node's view up with the log, which is what earns it a lease. */
final class LogFollower {
  private static final long INTERVAL = MILLISECONDS.toNanos(250);
  private static final long TIMEOUT = MILLISECONDS.toNanos(500);

  /** Hears what the follower learns. */
  interface Listener {
    /** The old view has lost its lease, and this one replaces it. */
    void onReset(View view);

    /** A sync has brought the view up to the head of the log. */
    void onSynced(Log.Synced reply);

    /** A sync has failed. */
    void onFailed(Throwable failure);
  }

  private final long self;
  private final Settings settings;
  private final Loop loop;
  private final Log log;
  private final Listener listener;
  private final RedisClock clock = new RedisClock();

  private View view;
  private Promise<Void> next = Promise.promise();
  private Loop.Timer timer = Loop.Timer.NONE;
  private boolean syncing;
  private boolean wanted;
  private boolean stopped;

  LogFollower(long self, Settings settings, Loop loop, Log log, Listener listener) {
    this.self = self;
    this.settings = settings;
    this.loop = loop;
    this.log = log;
    this.listener = listener;
    this.view = new View(Stamp.NONE, settings.logWindow());
  }

  View view() {
    return view;
  }

  RedisClock clock() {
    return clock;
  }

  /** Syncs as soon as it can. The future is that of a sync sent after this call. */
  Future<Void> sync() {
    if (stopped) {
      return failedFuture("the node has stopped");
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

  void stop() {
    stopped = true;
    view.dropLease();
    timer.cancel();
    next.tryFail("the node has stopped");
  }

  private boolean hasApplied(Records records) {
    return view.stamp().reaches(records.end());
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
    loop.within(TIMEOUT, log.sync(self, view.stamp()))
        .onComplete(
            (reply, failure) -> {
              if (stopped) {
                round.fail("the node has stopped");
              } else if (failure != null) {

                listener.onFailed(failure);
                round.fail(failure);
                endRound(askedAt);
              } else if (follow(reply, askedAt)) {

                listener.onSynced(reply);
                round.complete();
                endRound(askedAt);
              } else {
                send(round);
              }
            });
  }

  /** Returns whether the view has reached the head, and so has its lease renewed. */
  private boolean follow(Log.Synced reply, long askedAt) {
    clock.observe(reply.time(), askedAt, loop.now());
    Stamp from = reply.records().after();
    // Records from writers may have carried the view past the gap since the call was sent.
    if (reply.reset() && !view.stamp().reaches(from)) {
      view.dropLease();
      view = new View(from, settings.logWindow());
      listener.onReset(view);
    }
    view.apply(reply.records());
    if (view.stamp().seq() < reply.head()) {
      return false;
    }
    view.extendLease(askedAt + settings.lease() - Settings.MARGIN);
    return true;
  }

  private void endRound(long askedAt) {
    syncing = false;
    if (!stopped) {
      timer = loop.schedule(wanted ? 0 : askedAt + INTERVAL - loop.now(), this::beginRound);
    }
  }
}
