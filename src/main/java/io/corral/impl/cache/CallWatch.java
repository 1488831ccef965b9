package io.corral.impl.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.WriteRejectedException;
import io.corral.impl.coherence.Loop;
import io.corral.impl.config.Text;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Watches one kind of call, such as a cache's loads, for an operator: the last failure, the last
 * success, and the calls under way that are overdue. Call it on the loop, unless a method says
 * otherwise.
 */
public final class CallWatch {
  private static final long SOONEST_OVERDUE = SECONDS.toNanos(2);
  private static final int TIMES_THE_USUAL = 3;
  private static final int SMOOTHING = 16;

  /** A failure, and when it came. */
  public record Failure(String error, long at) {}

  /** The calls that are overdue, with the key and the age of the oldest. */
  public record Overdue(int count, String key, long age) {}

  private final Loop loop;
  private final Set<Call> underWay = new LinkedHashSet<>();
  private volatile @Nullable Failure lastFailure;
  private long succeededAt = -1;
  private long usual;
  private double failing;

  public CallWatch(Loop loop) {
    this.loop = loop;
  }

  /** A call about this key begins. */
  public Call begin(String key) {
    Call call = new Call(key);
    underWay.add(call);
    return call;
  }

  public void onSuccess() {
    succeededAt = loop.now();
  }

  /** Any thread may call this one. */
  public void onFailure(Throwable failure) {
    if (isTrouble(failure)) {
      lastFailure = new Failure(Text.reason(failure), loop.now());
    }
  }

  public @Nullable Failure lastFailure() {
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
    long now = loop.now();
    long due = Math.max(SOONEST_OVERDUE, Math.min(TIMES_THE_USUAL * usual, timeout / 2));
    int count = (int) underWay.stream().takeWhile(call -> now - call.begunAt >= due).count();
    if (count == 0) {
      return null;
    }
    Call oldest = underWay.iterator().next();
    return new Overdue(count, oldest.key, now - oldest.begunAt);
  }

  /** A caller's own mistake is none. */
  private static boolean isTrouble(Throwable failure) {
    return !(failure instanceof CorralException coded
        && (coded.code() == ErrorCode.BAD_REQUEST
            || coded.getCause() instanceof WriteRejectedException));
  }

  /** One that is under way. */
  public final class Call {
    private final String key;
    private final long begunAt = loop.now();

    private Call(String key) {
      this.key = key;
    }

    /** With null for a success. */
    public void end(@Nullable Throwable failure) {
      underWay.remove(this);
      failing += ((failure != null && isTrouble(failure) ? 1 : 0) - failing) / SMOOTHING;
      if (failure != null) {
        onFailure(failure);
        return;
      }
      onSuccess();
      long took = succeededAt - begunAt;
      usual = usual == 0 ? took : usual + (took - usual) / SMOOTHING;
    }
  }
}
