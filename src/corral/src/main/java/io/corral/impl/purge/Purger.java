package io.corral.impl.purge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.coherence.View;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Rule 22: follows the log, and purges one edge while this node has the lease on that. No
 * invalidation waits for it, or needs its own node to live on. Call it on the loop.
 *
 * <p>One call purges up to 400 tags on Varnish, 256 on Fastly and 100 on Cloudflare. While Redis is
 * unreachable, an invalidation gets one purge, and its usual three once it is logged.
 */
public final class Purger implements Coherence.Copies {
  private static final Logger LOG = System.getLogger(Purger.class.getName());
  private static final long TICK = MILLISECONDS.toNanos(25);
  private static final long CLAIM_INTERVAL = MILLISECONDS.toNanos(250);
  private static final long LEASE = SECONDS.toNanos(1);
  private static final long CALL_TIMEOUT = SECONDS.toNanos(10);

  /**
   * What it is doing.
   *
   * @param active whether this node is the one that purges; if not, it knows no backlog
   * @param backlog how many records have yet to have their first purge
   * @param lag the age of the oldest of them
   * @param trouble why the last call failed
   */
  public record Progress(boolean active, long backlog, long lag, @Nullable String trouble) {}

  /** Calls that have ended, by outcome. */
  public record Counts(LongAdder purged, LongAdder failed, LongAdder flushed) {}

  private final Loop loop;
  private final Coherence coherence;
  private final Cursors cursors;
  private final Target target;
  private final Pace pace;
  private final LongSupplier lastPurge;
  private final Counts counts = new Counts(new LongAdder(), new LongAdder(), new LongAdder());

  private volatile Progress state = new Progress(false, 0, 0, null);
  private @Nullable Plan plan;

  /** The latest cursor that this node has seen, in case Redis loses it. */
  private Stamp known = Stamp.NONE;

  private long claimAt;
  private long confirmAt;
  private long callAt;
  private @Nullable String trouble;
  private boolean stopped;
  private Loop.Timer timer = Loop.Timer.NONE;

  /** With how long after its confirmation a record gets its last purge. */
  public Purger(
      Loop loop, Coherence coherence, Cursors cursors, Target target, LongSupplier lastPurge) {
    this.loop = loop;
    this.coherence = coherence;
    this.cursors = cursors;
    this.target = target;
    this.pace = new Pace(target);
    this.lastPurge = lastPurge;
  }

  public void start() {
    coherence.watch(this);
    tick();
  }

  /** Any thread may ask. */
  public Progress state() {
    return state;
  }

  public Counts counts() {
    return counts;
  }

  /** Whether waiting would get no first purge out. */
  public boolean isIdle() {
    return plan == null || plan.backlog() == 0 || trouble != null;
  }

  @Override
  public void onReset(View view) {
    plan = null;
  }

  @Override
  public void onDrop(long[] scopes) {
    if (plan != null) {
      plan.purgeEarly(scopes);
    }
  }

  /** Hands over to another node. */
  @Override
  public void onLeft() {
    if (!stopped) {
      stopped = true;
      timer.cancel();
      cursors.claim(target.id(), coherence.roster().self(), 0, cursor());
      plan = null;
    }
  }

  private void tick() {
    if (stopped) {
      return;
    }
    if (plan != null && !plan.fits(coherence.view())) {
      plan = null;
    }
    if (loop.now() >= claimAt) {
      claim();
    }
    Plan current = plan;
    timer = loop.schedule(current == null ? CLAIM_INTERVAL : TICK, this::tick);
    if (current == null) {
      state = new Progress(false, 0, 0, null);
      return;
    }
    if (loop.now() >= confirmAt && current.hasUnconfirmed()) {
      confirm(current);
    }
    call(current);
    state = new Progress(true, current.backlog(), current.lag(loop.now()), trouble);
  }

  /** If Redis does not answer, whoever was purging goes on. A purge too many does no harm. */
  private void claim() {
    claimAt = Long.MAX_VALUE;
    boolean able = plan != null || coherence.view().isLeased(loop.now());
    cursors
        .claim(target.id(), coherence.roster().self(), able ? LEASE : 0, cursor())
        .andThen(ended -> claimAt = loop.now() + CLAIM_INTERVAL - TICK)
        .onSuccess(this::onClaimed);
  }

  private void onClaimed(Cursors.Claimed reply) {
    View view = coherence.view();
    if (view.locate(reply.done()) >= view.locate(known)) {
      known = reply.done();
    }
    if (!reply.held()) {
      plan = null;
    } else if (plan == null && !stopped && view.isLeased(loop.now())) {
      plan = new Plan(view, view.locate(known), lastPurge, loop.now());
      call(plan);
    }
  }

  private Stamp cursor() {
    return plan == null ? Stamp.NONE : plan.cursor();
  }

  /** An edge that is purged sooner could fetch the old value again from a node that is behind. */
  private void confirm(Plan current) {
    long pos = coherence.view().pos();
    confirmAt = Long.MAX_VALUE;
    coherence
        .barrier()
        .onComplete(
            (passed, failure) -> {
              confirmAt = loop.now() + (failure == null ? 0 : Pace.FIRST_PAUSE);
              if (!current.fits(coherence.view())) {
                return;
              }
              if (failure == null) {
                current.onConfirmed(pos, loop.now());
              } else {
                current.onUnconfirmed(pos);
              }
              call(current);
            });
  }

  private void call(Plan current) {
    long now = loop.now();
    Plan.Purge batch =
        now < callAt || current != plan || !current.fits(coherence.view())
            ? null
            : current.next(target.scopesPerPurge(), now);
    if (batch == null) {
      return;
    }
    callAt = Long.MAX_VALUE;
    loop.within(CALL_TIMEOUT, target.purge(batch.scopes(), batch.soft()))
        .onComplete(
            (purged, failure) -> {
              if (failure == null) {
                onPurged(batch);
                current.onPurged(batch);
                callAt = pace.afterSuccess(now);
              } else {
                onFailed(failure);
                callAt = pace.afterFailure(failure, now, loop.now());
              }
              loop.execute(() -> call(current));
            });
  }

  private void onPurged(Plan.Purge batch) {
    (batch.isFlush() ? counts.flushed : counts.purged).increment();
    if (trouble != null) {
      LOG.log(Level.INFO, "Purging " + target.id() + " again");
    }
    trouble = null;
  }

  private void onFailed(Throwable failure) {
    counts.failed.increment();
    if (trouble == null) {
      LOG.log(
          Level.WARNING,
          "Cannot purge " + target.id() + ", and will try again: " + Text.reason(failure));
    }
    trouble = Text.reason(failure);
  }
}
