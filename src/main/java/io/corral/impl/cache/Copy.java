package io.corral.impl.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.View;
import io.corral.impl.flight.CacheKey;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A value as one view of one node holds it: in local time, with a stamp that can be raised. */
public final class Copy {
  /** Beyond the loader's own time, a refresh needs Redis and the election. */
  private static final long REFRESH_OVERHEAD = MILLISECONDS.toNanos(20);

  /** So many leads before expiry, one read in 3,000 would refresh; earlier ones skip the draw. */
  private static final int LEADS_IN_WINDOW = 8;

  private final Stored stored;
  private final long[] scopes;
  private final View view;
  private final long expiresAt;
  private final long nearExpiryAt;

  /** Until this time, a hit need not think about expiry or refresh. */
  private volatile long calmUntil;

  private volatile long stamp;
  private volatile boolean refreshDue;
  private volatile @Nullable Future<?> decoded;
  private volatile boolean readable;
  private volatile @Nullable String etag;

  // Only the loop uses these.
  private long softenedAt = Long.MAX_VALUE;
  private long pause;
  private long retryAt;

  Copy(Stored stored, long[] scopes, View view, long expiresAt, boolean earlyRefresh) {
    this.stored = stored;
    this.scopes = scopes;
    this.view = view;
    this.stamp = view.locate(stored.stamp());
    this.expiresAt = expiresAt;
    this.nearExpiryAt = expiresAt - stored.lifetime() / 10;
    long window = Math.min(LEADS_IN_WINDOW * lead(), stored.lifetime() / 3);
    this.calmUntil = earlyRefresh ? expiresAt - window : expiresAt;
  }

  /** Those of a value that is yet to be loaded. With no earlier one to tell, any tag may be its. */
  static long[] likelyScopes(CacheKey key, @Nullable Copy earlier) {
    return earlier != null ? earlier.scopes : Stored.scopes(key, null, List.of(), new long[0]);
  }

  public Stored stored() {
    return stored;
  }

  public long age(long now) {
    return Math.max(0, now - (expiresAt - stored.lifetime()));
  }

  /** Whether it is in the last tenth of its lifetime. */
  public boolean isNearExpiry(long now) {
    return now >= nearExpiryAt && now < expiresAt;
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

  /** The ETag of a value that is not absent, which is worked out once. */
  public String etag(Function<Content, String> of) {
    String known = etag;
    if (known == null) {
      known = of.apply(requireNonNull(stored.content()));
      etag = known;
    }
    return known;
  }

  long stamp() {
    return stamp;
  }

  public long[] scopes() {
    return scopes;
  }

  long expiresAt() {
    return expiresAt;
  }

  boolean isUnexpired(long now) {
    return now < expiresAt;
  }

  boolean isSameLoad(Copy other) {
    return stored.loadedAt() == other.stored.loadedAt()
        && stored.stamp().equals(other.stored.stamp());
  }

  /** Whether its stamp means anything in a view: a flight may hold it across a cold reset. */
  boolean isOf(View current) {
    return view == current;
  }

  /** Rule 3. */
  boolean isValid(View current) {
    return isOf(current) && view.isValid(stamp, scopes);
  }

  /**
   * Whether no record covers it, not even a soft one. Its stamp then moves up to {@code pos}, which
   * the caller read beforehand, so that later hits skip the floors. Of two racing threads either
   * may win: both stamps are true.
   */
  boolean isCurrent(long pos) {
    long known = stamp;
    if (known >= pos) {
      return true;
    }
    if (!view.isCurrent(known, scopes)) {
      return false;
    }
    stamp = pos;
    return true;
  }

  /** When a valid copy expires or was first softly invalidated, whichever is earlier. */
  long staleSince() {
    if (softenedAt == Long.MAX_VALUE) {
      softenedAt = view.softenedAt(stamp, scopes);
    }
    return Math.min(expiresAt, softenedAt);
  }

  /** The pause after the last load that failed to replace it, or 0 if none has. */
  long pause() {
    return pause;
  }

  long retryAt() {
    return retryAt;
  }

  void pause(long length, long until) {
    pause = length;
    retryAt = until;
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
