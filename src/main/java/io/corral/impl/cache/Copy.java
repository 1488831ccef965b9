package io.corral.impl.cache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.View;
import io.vertx.core.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A value as one view of one node holds it: in local time, with a stamp that can be raised. */
public final class Copy {
  /** Beyond the loader's own time, a refresh needs Redis and the election. */
  private static final long REFRESH_OVERHEAD = MILLISECONDS.toNanos(20);

  /** So many leads before expiry, one read in 3,000 would refresh; earlier ones skip the draw. */
  private static final int LEADS_IN_WINDOW = 8;

  private final Stored stored;
  private final long[] scopes;
  private final long expiresAt;

  /** Until this time, a hit need not think about expiry or refresh. */
  private volatile long calmUntil;

  private volatile long stamp;
  private volatile boolean refreshDue;
  private volatile @Nullable Future<?> decoded;
  private volatile boolean readable;

  Copy(Stored stored, long[] scopes, long stamp, long expiresAt, boolean earlyRefresh) {
    this.stored = stored;
    this.scopes = scopes;
    this.stamp = stamp;
    this.expiresAt = expiresAt;
    long window = Math.min(LEADS_IN_WINDOW * lead(), stored.lifetime() / 3);
    this.calmUntil = earlyRefresh ? expiresAt - window : expiresAt;
  }

  public Stored stored() {
    return stored;
  }

  public Duration age(long now) {
    return Duration.ofNanos(Math.max(0, now - (expiresAt - stored.lifetime())));
  }

  public Duration remainingTtl(long now) {
    return Duration.ofNanos(Math.max(0, expiresAt - now));
  }

  /** The completed future that every hit returns, once a shared value has been decoded. */
  public @Nullable Future<?> decoded() {
    return decoded;
  }

  /** Whether the cache's codec has accepted the bytes. */
  public boolean isReadable() {
    return readable;
  }

  public void markReadable(@Nullable Future<?> shared) {
    decoded = shared;
    readable = true;
  }

  long stamp() {
    return stamp;
  }

  long[] scopes() {
    return scopes;
  }

  boolean isUnexpired(long now) {
    return now < expiresAt;
  }

  /**
   * Rule 3. A valid copy moves its stamp up to {@code pos}, which the caller read beforehand, so
   * that later hits skip the floors. Of two racing threads either may win: both stamps are true.
   */
  boolean isValid(View view, long pos) {
    long known = stamp;
    if (known >= pos) {
      return true;
    }
    if (!view.isValid(known, scopes)) {
      return false;
    }
    stamp = pos;
    return true;
  }

  /**
   * Whether a hit must take the slow path: the copy has expired, or this read has drawn its
   * refresh. The draw is XFetch: its odds rise by a factor of e with each lead nearer to expiry.
   */
  boolean needsAttention(long now, Loop loop) {
    if (now < calmUntil) {
      return false;
    }
    if (isUnexpired(now)) {
      if (expiresAt - now > lead() * -Math.log(loop.random().nextDouble())) {
        return false;
      }
      calmUntil = expiresAt;
      refreshDue = true;
    }
    return true;
  }

  /** Returns true once after a hit has drawn the refresh. */
  boolean takeRefresh() {
    boolean due = refreshDue;
    refreshDue = false;
    return due;
  }

  /** How long before expiry a refresh should start, to land in time. */
  private long lead() {
    return 2 * stored.loadTime() + REFRESH_OVERHEAD;
  }
}
