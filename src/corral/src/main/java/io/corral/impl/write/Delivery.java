package io.corral.impl.write;

import static io.vertx.core.Future.succeededFuture;

import io.corral.WriteRejectedException;
import io.corral.impl.coherence.Settings;
import io.corral.impl.config.Text;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CallWatch;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.request.Failures;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One batch on its way from the queue to the origin, under the lease that it was taken with. */
final class Delivery {
  private static final Logger LOG = System.getLogger(Delivery.class.getName());

  /**
   * How it ended.
   *
   * @param settled how many writes have left the queue
   * @param failure why others have not, if any
   * @param asOne whether the writer failed the batch without saying which write was at fault
   */
  record Delivered(int settled, @Nullable Throwable failure, boolean asOne) {}

  private final Writing writing;
  private final Loop loop;
  private final WriteQueue.Taken taken;
  private final WriteQueue.Claim renewal;
  private volatile long leaseUntil;
  private Loop.Timer timer = Loop.Timer.NONE;

  /** With the time before the call that took the lease. */
  Delivery(Writing writing, WriteQueue.Claim claim, long askedAt, WriteQueue.Taken taken) {
    this.writing = writing;
    this.loop = writing.loop();
    this.taken = taken;
    this.renewal =
        new WriteQueue.Claim(claim.node(), claim.version(), claim.lease(), Place.START, 0);
    this.leaseUntil = askedAt + claim.lease() - Settings.MARGIN;
  }

  /** It never fails. The watch is told while the origin has the batch. */
  Future<Delivered> run(CallWatch watch) {
    CallWatch.WatchedCall call = watch.begin(taken.writes().get(0).key());
    timer = loop.schedule(renewal.lease() / 4, this::renew);
    // Not loadTimeout: a call that is still running could land after the writes that follow it.
    return loop.within(
            LoadLimiter.patience(writing.options()),
            writing.sink().write(taken.writes(), this::isLeased, TraceSpan.NONE))
        .andThen(answered -> call.end(answered.cause()))
        .compose(
            failures -> settle(failures, false),
            failure ->
                taken.writes().size() == 1
                    ? settle(Map.of(taken.writes().get(0), failure), true)
                    : succeededFuture(new Delivered(0, failure, true)))
        .otherwise(failure -> new Delivered(0, failure, false))
        .andThen(ended -> stop());
  }

  /** Starts no further write, and lets the lease lapse. */
  void stop() {
    leaseUntil = 0;
    timer.cancel();
  }

  private boolean isLeased() {
    return loop.now() < leaseUntil;
  }

  private void renew() {
    long askedAt = loop.now();
    timer = loop.schedule(renewal.lease() / 4, this::renew);
    writing
        .queue()
        .take(renewal)
        .onSuccess(
            reply -> {
              // After a gap, another node may have delivered these writes, and later ones.
              if (reply.held() && isLeased()) {
                leaseUntil = Math.max(leaseUntil, askedAt + renewal.lease() - Settings.MARGIN);
              }
            });
  }

  private Future<Delivered> settle(Map<Change, Throwable> failures, boolean asOne) {
    List<Change> written = new ArrayList<>();
    Map<Change, String> rejected = new LinkedHashMap<>();
    Throwable passing = null;
    for (Change change : taken.writes()) {
      Throwable failure = failures.get(change);
      if (failure == null) {
        written.add(change);
      } else if (failure instanceof WriteRejectedException) {
        rejected.put(change, Failures.detailOf(failure));
      } else {
        passing = failure;
      }
    }
    Delivered outcome = new Delivered(written.size() + rejected.size(), passing, asOne);
    if (outcome.settled == 0) {
      return succeededFuture(outcome);
    }
    // The node that queued an unannounced write may have died before it invalidated the key. And
    // a replica's lag counts from now, when reads stop finding the write in the queue.
    List<Change> owed =
        writing.options().getReplicaLag().isZero() ? taken.unannounced() : taken.writes();
    return writing
        .invalidate(owed.stream().map(Change::key).toList())
        .compose(confirmed -> writing.queue().settle(written, rejected))
        .onSuccess(settled -> report(written, rejected))
        .map(outcome);
  }

  private void report(List<Change> written, Map<Change, String> rejected) {
    writing.listener().on(CacheEvent.DELIVERED, written.size());
    writing.listener().on(CacheEvent.DELIVERY_REJECTED, rejected.size());
    rejected.forEach(
        (change, reason) ->
            LOG.log(
                Level.WARNING,
                "The origin of cache "
                    + writing.cache()
                    + " rejected the write of "
                    + Text.quote(change.key())
                    + " for good: "
                    + reason));
  }
}
