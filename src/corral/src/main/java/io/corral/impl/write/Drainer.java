package io.corral.impl.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.WriteRejectedException;
import io.corral.impl.coherence.Settings;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CallWatch;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import io.corral.impl.request.Failures;
import io.corral.impl.time.Loop;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Rule 20: takes a cache's queue to the origin, whenever this node can get the lease.
 *
 * <p>It goes through the queue in passes, and on past a batch that has failed. The pause after a
 * failure is shared out over the pass, so writes that keep failing delay the others by about one
 * pause. Where a writer fails batches as a whole, it starts again from batches of one, so that such
 * a write ends up alone.
 *
 * <p>Each failed call delays the other writes by at least 200 ms. A Java or event-bus writer then
 * gets single writes until one succeeds.
 */
final class Drainer {
  private static final Logger LOG = System.getLogger(Drainer.class.getName());
  private static final long POLL = MILLISECONDS.toNanos(200);
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(200);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(5);

  /**
   * Why writes are not being delivered.
   *
   * @param oldestQueuedAt when the queue's oldest write at that time had been queued
   */
  private record Trouble(String reason, long oldestQueuedAt) {}

  private final Writing writing;
  private final Loop loop;
  private final int batchSize;
  private final CallWatch calls;
  private final Account account;
  private final Account lastResort;

  private volatile WriteQueue.State state = WriteQueue.State.EMPTY;
  private Pass pass = new Pass();
  private long oldestQueuedAt;
  private int size;
  private long pause = FIRST_PAUSE;
  private boolean hasWork;
  private boolean stuck;
  private boolean waiting;
  private boolean stopped;
  private @Nullable Delivery delivery;
  private @Nullable Trouble trouble;
  private Loop.Timer timer = Loop.Timer.NONE;

  Drainer(Writing writing) {
    this.writing = writing;
    this.loop = writing.loop();
    this.batchSize = writing.writer().getBatchSize();
    this.size = batchSize;
    this.account = writing.budget().urgentAccount(Use.WRITES, writing.cache());
    this.lastResort = writing.budget().reserveAccount(Use.WRITES, writing.cache());
    this.calls = new CallWatch(loop);
  }

  /** What the queue held at the last look. Any thread may ask. */
  WriteQueue.State state() {
    return state;
  }

  /** Why writes are held up now, or were left in the queue in this node's last pass, or null. */
  @Nullable String trouble() {
    CallWatch.Overdue overdue = calls.overdue(writing.options().getLoadTimeout().toNanos());
    if (overdue != null) {
      return "the origin has had a batch for "
          + NANOSECONDS.toSeconds(overdue.age())
          + "s, and has not answered";
    }
    return trouble == null ? null : trouble.reason();
  }

  void start() {
    take();
  }

  /** This node has queued a write. */
  void expectWork() {
    hasWork = true;
  }

  /** Whether waiting would get no more writes to the origin through this node. */
  boolean isIdle() {
    return delivery == null && (!hasWork || stuck);
  }

  /** The node is about to stop, so the origin gets one more try now. */
  void hurry() {
    stuck = false;
    if (waiting) {
      timer.cancel();
      take();
    }
  }

  /** Another node may take over at once, unless a write of this one's may still land. */
  void stop() {
    stopped = true;
    timer.cancel();
    waiting = false;
    if (hasWork && state.writes() > 0) {
      LOG.log(
          Level.WARNING,
          "Stopping with about "
              + state.writes()
              + " queued writes of cache "
              + writing.cache()
              + " undelivered");
    }
    if (delivery == null) {
      writing.queue().take(claim(0));
    } else {
      delivery.stop();
    }
  }

  private WriteQueue.Claim claim(long lease) {
    long self = writing.coherence().roster().self();
    return new WriteQueue.Claim(self, writing.options().getVersion(), lease, pass.cursor, size);
  }

  private void take() {
    waiting = false;
    long askedAt = loop.now();
    // A new primary fails syncs until no node can be draining the deposed one's queue.
    boolean able = writing.sink().isAvailable() && writing.coherence().isInSync();
    WriteQueue.Claim claim = claim(able ? writing.lease() : 0);
    writing
        .queue()
        .take(claim)
        .onComplete(
            (taken, failure) -> {
              hasWork = failure == null && taken.held();
              if (failure == null) {
                state = taken.state();
                oldestQueuedAt = askedAt - state.age();
              }
              if (stopped) {
                return;
              }
              if (!hasWork) {
                pass.cursor = Place.START;
                trouble = troubleWithoutTheLease(failure);
                later(POLL);
              } else if (taken.writes().isEmpty()) {
                later(advance(taken));
              } else {
                deliver(claim, askedAt, taken);
              }
            });
  }

  /**
   * Without room, the batch stays in the queue, and a smaller one is tried. The queue itself may be
   * what fills the room, so a single write of any size can go by the reserve.
   */
  private void deliver(WriteQueue.Claim claim, long askedAt, WriteQueue.Taken taken) {
    long bytes = taken.writes().stream().mapToLong(write -> Change.costOf(write.size())).sum();
    Charge charge = account.tryCharge(Math.min(bytes, account.most() / 2));
    int count = taken.writes().size();
    if (charge == null && count == 1) {
      charge = lastResort.tryCharge(Math.min(bytes, lastResort.most() / 2));
    }
    if (charge == null) {
      size = Math.max(1, count / 2);
      later(count > 1 ? 0 : POLL);
      return;
    }
    Charge held = charge;
    delivery = new Delivery(writing, claim, askedAt, taken);
    delivery
        .run(calls)
        .andThen(ended -> held.release())
        .onSuccess(outcome -> onDelivered(taken, outcome));
  }

  /**
   * A pause can outlast the lease, and the next holder knows of no trouble until its own call has
   * failed. So a failed delivery stands until the write that was the oldest has left the queue.
   */
  private @Nullable Trouble troubleWithoutTheLease(@Nullable Throwable failure) {
    if (failure != null) {
      // Before any write, so that the queue's next answer ends it.
      return new Trouble(Failures.detailOf(failure), Long.MIN_VALUE);
    }
    boolean stands =
        trouble != null
            && state.writes() > 0
            && oldestQueuedAt <= trouble.oldestQueuedAt() + Settings.MARGIN;
    return stands ? trouble : null;
  }

  private void onDelivered(WriteQueue.Taken taken, Delivery.Delivered outcome) {
    delivery = null;
    Throwable failure = outcome.failure();
    if (failure instanceof WriteRejectedException) {
      size = taken.writes().size() / 2;
      later(0);
      return;
    }
    stuck = outcome.settled() == 0;
    if (!stuck) {
      pass.settled = true;
      size = Math.min(batchSize, 2 * size);
    }
    if (failure != null) {
      onFailure(failure);
      pass.split |= outcome.asOne();
      size = outcome.asOne() ? 1 : size;
    }
    long share = pause * taken.scanned() / Math.max(taken.scanned(), taken.state().writes());
    later(Math.max(advance(taken), stuck ? Math.max(FIRST_PAUSE, share) : 0));
  }

  private void onFailure(Throwable failure) {
    writing.listener().on(CacheEvent.DELIVERY_FAILED);
    if (trouble == null) {
      LOG.log(
          Level.WARNING,
          "Queued writes of cache "
              + writing.cache()
              + " have failed, and will be tried again: "
              + Text.reason(failure));
    }
    trouble = new Trouble(Failures.detailOf(failure), oldestQueuedAt);
    pass.failed = true;
  }

  /** Moves on in the pass, or to the next one. Returns how long to wait. */
  private long advance(WriteQueue.Taken taken) {
    if (pass.movePast(taken)) {
      return 0;
    }
    Pass ended = pass;
    pass = new Pass();
    size = ended.split ? 1 : batchSize;
    pause = ended.failed ? Math.min(LONGEST_PAUSE, 2 * pause) : FIRST_PAUSE;
    trouble = ended.failed ? trouble : null;
    return ended.settled ? 0 : POLL;
  }

  private void later(long delay) {
    if (!stopped) {
      waiting = true;
      timer = loop.schedule(delay, this::take);
    }
  }

  /** One way through the queue, and what has become of its batches so far. */
  private static final class Pass {
    Place cursor = Place.START;
    boolean failed;
    boolean split;
    boolean settled;

    /** How many more writes it looks at, so that it ends though more keep coming. */
    private long left;

    /** Returns whether the pass goes on. */
    boolean movePast(WriteQueue.Taken taken) {
      left = (cursor.equals(Place.START) ? taken.state().writes() : left) - taken.scanned();
      Place next = taken.next();
      if (next == null || left <= 0) {
        return false;
      }
      cursor = next;
      return true;
    }
  }
}
