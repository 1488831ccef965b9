package io.corral.impl.event;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.WriteRejectedException;
import io.corral.impl.request.Failures;
import io.corral.impl.time.Loop;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Watches one kind of call, such as a cache's loads, for an operator: the last failure, the last
 * success, and the calls under way that are overdue. Call it on the loop, unless a method says
 * otherwise.
 *
 * <p>The findings judge it so. A failed call is a problem for 10 s if no call succeeds after it,
 * and so is the failure of over a tenth of the latest calls. The finding goes once a call has
 * succeeded and none has failed for 5 s, or after 30 s with no calls. Writes that the origin
 * rejects count from the third in a row.
 *
 * <p>A call is overdue after 2 s. Calls that are always slow get three times their usual time, up
 * to half of {@code loadTimeout}. A backlog of writes or outbox rows is reported after 10 s, and
 * one of purges after 3 s.
 */
public final class CallWatch {
  private static final long SOONEST_OVERDUE = SECONDS.toNanos(2);
  private static final long BETWEEN_REFUSALS = MILLISECONDS.toNanos(1);
  private static final int TIMES_THE_USUAL = 3;
  private static final int SMOOTHING = 16;

  /** One rejected write is its caller's mistake, but so many with no success between are not. */
  private static final int MOST_REJECTIONS = 3;

  /** A failure as an HTTP client may read it, and when it came. */
  public record LastFailure(String error, long at) {}

  /** The calls that are overdue, with the key and the age of the oldest. */
  public record Overdue(int count, String key, long age) {}

  private final Loop loop;
  private final Set<WatchedCall> underWay = new LinkedHashSet<>();
  private final Set<WatchedCall> queued = new LinkedHashSet<>();
  private volatile @Nullable LastFailure lastFailure;
  private long succeededAt = -1;
  private long usual;
  private double failing;
  private int rejections;

  public CallWatch(Loop loop) {
    this.loop = loop;
  }

  /** A call about this key begins. */
  public WatchedCall begin(String key) {
    WatchedCall call = new WatchedCall(key);
    underWay.add(call);
    return call;
  }

  /** A call waits for its turn, until the result is run. */
  public Runnable queue(String key) {
    WatchedCall call = new WatchedCall(key);
    queued.add(call);
    return () -> queued.remove(call);
  }

  /** A call has ended, or was turned away; with null for a success. */
  public void onEnded(@Nullable Throwable failure) {
    boolean rejected = failure != null && isRejection(failure);
    rejections = rejected ? rejections + 1 : 0;
    boolean trouble =
        failure != null && (rejected ? rejections >= MOST_REJECTIONS : isTrouble(failure));
    failing += ((trouble ? 1 : 0) - failing) / SMOOTHING;
    if (failure == null) {
      succeededAt = loop.now();
    } else if (trouble) {
      note(failure);
    }
  }

  /** A caller has met a failure, which may be that of no call. Any thread may call this one. */
  public void onFailure(Throwable failure) {
    if (isTrouble(failure) && !isRejection(failure)) {
      note(failure);
    }
  }

  /** A flood fails millions of calls a second, and one of them says all that an operator needs. */
  private void note(Throwable failure) {
    long now = loop.now();
    LastFailure last = lastFailure;
    boolean refused =
        failure instanceof CorralException coded && coded.code() == ErrorCode.OVERLOADED;
    if (!refused || last == null || now - last.at >= BETWEEN_REFUSALS) {
      lastFailure = new LastFailure(Failures.detailOf(failure), now);
    }
  }

  /** How long a call that succeeds takes, as a moving average; 0 before the first. */
  public long usual() {
    return usual;
  }

  public @Nullable LastFailure lastFailure() {
    return lastFailure;
  }

  /** The share of the latest calls that failed, as a moving average. */
  public double failing() {
    return failing;
  }

  /** When a call last succeeded, or null if none has. */
  public @Nullable Long succeededAt() {
    return succeededAt < 0 ? null : succeededAt;
  }

  /** Calls that are always slow get longer, but are named well before their timeout. */
  public @Nullable Overdue overdue(long timeout) {
    return olderThan(
        Math.max(SOONEST_OVERDUE, Math.min(TIMES_THE_USUAL * usual, timeout / 2)), underWay);
  }

  /** The calls that have long waited for their turn. */
  public @Nullable Overdue heldUp() {
    return olderThan(SOONEST_OVERDUE, queued);
  }

  private @Nullable Overdue olderThan(long due, Set<WatchedCall> calls) {
    long now = loop.now();
    int count = (int) calls.stream().takeWhile(call -> now - call.begunAt >= due).count();
    if (count == 0) {
      return null;
    }
    WatchedCall oldest = calls.iterator().next();
    return new Overdue(count, oldest.key, now - oldest.begunAt);
  }

  /** A caller's own mistake is none. */
  private static boolean isTrouble(Throwable failure) {
    return !(failure instanceof CorralException coded && coded.code() == ErrorCode.BAD_REQUEST);
  }

  private static boolean isRejection(Throwable failure) {
    return failure.getCause() instanceof WriteRejectedException;
  }

  /** One that is under way. */
  public final class WatchedCall {
    private final String key;
    private final long begunAt = loop.now();

    private WatchedCall(String key) {
      this.key = key;
    }

    /** With null for a success. */
    public void end(@Nullable Throwable failure) {
      underWay.remove(this);
      onEnded(failure);
      if (failure == null) {
        long took = succeededAt - begunAt;
        usual = usual == 0 ? took : usual + (took - usual) / SMOOTHING;
      }
    }
  }
}
