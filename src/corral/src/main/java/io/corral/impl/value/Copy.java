package io.corral.impl.value;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.coherence.View;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A value as one view of one node holds it: in local time, with a stamp that can be raised. It is a
 * {@link Stored} laid flat, since a local tier may hold millions.
 */
public final class Copy extends EncodedValue {
  /** Beyond the loader's own time, a refresh needs Redis and the election. */
  private static final long REFRESH_OVERHEAD = MILLISECONDS.toNanos(20);

  /** So many leads before expiry, one read in 3,000 would refresh; earlier ones skip the draw. */
  private static final int LEADS_IN_WINDOW = 8;

  private static final int FIRST_USE_GAP = (int) MILLISECONDS.toNanos(1);
  private static final int LONGEST_USE_GAP = (int) MILLISECONDS.toNanos(1000);

  // The JVM lays out longs, then smaller numbers, then references. A hit needs only the last three
  // longs, the hash and the first three references, which so lie together: it mostly waits for
  // memory.
  private final long keyScope;
  private final long epoch;
  private final long seq;
  private final long loadedAt;
  private final long lifetime;
  private final long loadTime;
  private final long expiresAt;

  private final long calmUntil;

  private volatile long stamp;
  private long nextUse;

  private int useGap = FIRST_USE_GAP;
  private final int keyHash;
  private final boolean ownTtl;
  private volatile boolean mayRefresh;
  private volatile boolean refreshDue;

  private volatile boolean held;

  private String key;
  private volatile @Nullable Future<?> decoded;

  /** That of the first codec to read it. It is set once, before {@code decoded}. */
  private @Nullable ValueType type;

  /** Set after the value that it copies. */
  private volatile @Nullable UnaryOperator<Object> copier;

  private @Nullable Object value;
  private final View view;

  private @Nullable Decline decline;

  public Copy(
      CacheKey key,
      Stored stored,
      Traits.Pool pool,
      View view,
      long lifetime,
      long expiresAt,
      boolean earlyRefresh) {
    super(key, stored, pool);
    Content content = stored.content();
    this.key = key.key();
    this.keyHash = this.key.hashCode();
    this.keyScope = Scopes.ofKey(key.cache(), key.key());
    this.epoch = stored.stamp().epoch();
    this.seq = stored.stamp().seq();
    this.loadedAt = stored.loadedAt();
    this.lifetime = lifetime;
    this.ownTtl = stored.ownTtl();
    this.loadTime = stored.loadTime();
    this.view = view;
    this.stamp = view.locate(stored.stamp());
    this.expiresAt = expiresAt;
    this.mayRefresh = earlyRefresh;
    this.calmUntil = expiresAt - Math.max(lifetime / 10, refreshWindow());
    if (content != null && content.decoded() != null) {
      markReadable(content.decoded());
    }
  }

  /** The same value, not yet decoded. */
  public Copy(Copy other) {
    this(other, other.allBytes(), other.stamp);
  }

  private Copy(Copy other, byte @Nullable [] bytes, long stamp) {
    super(other, bytes);
    this.key = other.key;
    this.keyHash = other.keyHash;
    this.keyScope = other.keyScope;
    this.epoch = other.epoch;
    this.seq = other.seq;
    this.loadedAt = other.loadedAt;
    this.lifetime = other.lifetime;
    this.ownTtl = other.ownTtl;
    this.loadTime = other.loadTime;
    this.view = other.view;
    this.stamp = stamp;
    this.expiresAt = other.expiresAt;
    this.mayRefresh = other.mayRefresh;
    this.calmUntil = other.calmUntil;
    this.decline = other.decline;
  }

  /** One that is never valid, and holds only what was known about the value. */
  public Copy withoutValue() {
    return new Copy(this, null, View.NOWHERE);
  }

  /** Those of a value that is yet to be loaded. With no earlier one to tell, any tag may be its. */
  public static long[] likelyScopes(CacheKey key, @Nullable Copy earlier) {
    return earlier != null
        ? earlier.scopes()
        : Stored.scopes(key, null, List.of(), new long[] {Scopes.UNKNOWN_ROWS});
  }

  /** Puts the value together again. */
  public Stored stored() {
    return new Stored(
        new Stamp(epoch, seq),
        loadedAt,
        lifetime,
        ownTtl,
        loadTime,
        trust(),
        traits.tags(),
        traits.inherited(),
        originEtag,
        content());
  }

  public long loadedAt() {
    return loadedAt;
  }

  /** Every scope whose invalidation ends it. */
  public long[] scopes() {
    long[] all = new long[1 + traits.scopes().length];
    all[0] = keyScope;
    System.arraycopy(traits.scopes(), 0, all, 1, all.length - 1);
    return all;
  }

  public boolean carries(long scope) {
    for (long other : traits.scopes()) {
      if (other == scope) {
        return true;
      }
    }
    return keyScope == scope;
  }

  public long age(long now) {
    return Math.max(0, now - (expiresAt - lifetime));
  }

  /** Whether it is in the last tenth of its lifetime. */
  public boolean isNearExpiry(long now) {
    return now >= calmUntil && now >= expiresAt - lifetime / 10 && now < expiresAt;
  }

  /**
   * The completed future that every hit returns, if a shared value of this type has been decoded.
   */
  public @Nullable Future<?> decodedAs(ValueType wanted) {
    Future<?> shared = decoded;
    return type == wanted ? shared : null;
  }

  /** A value for one caller, if one of this type can be copied. A user's constructor may throw. */
  public @Nullable Object copiedAs(ValueType wanted) {
    UnaryOperator<Object> copy = copier;
    return copy == null || type != wanted ? null : copy.apply(requireNonNull(value));
  }

  /** Whether its readers all get one object. */
  public boolean isShared() {
    return decoded != null;
  }

  /** Whether a codec of the cache has accepted the bytes. */
  public boolean isReadable() {
    return type != null;
  }

  public boolean isReadableAs(ValueType wanted) {
    return type == wanted;
  }

  /** Only the first type counts. Readers of another decode the bytes each time. */
  public synchronized void markReadable(Decoded as) {
    if (type == null && !as.type().isRetired()) {
      type = as.type();
      value = as.value();
      offerWriter(as.writer());
      decoded = as.shared() ? succeededFuture(value) : null;
      copier = as.copier();
    }
  }

  /** Whether {@link #dropBytes} has yet to be tried. */
  public boolean mayDropBytes() {
    return (decoded != null || copier != null) && hasWriter();
  }

  /** Lets go of the bytes, if the decoded value gives the very same again. On the loop. */
  public void dropBytes() {
    dropBytesFor(requireNonNull(value));
  }

  public boolean isOfRetiredType() {
    ValueType known = type;
    return known != null && known.isRetired();
  }

  /**
   * Notes a use, and returns whether it counts. The gap between those that do doubles up to a
   * second: a popular copy soon stands out, and from then on costs its hits next to nothing. A lost
   * update does no harm.
   */
  public boolean noteUse(long now) {
    if (now < nextUse) {
      return false;
    }
    nextUse = now + useGap;
    useGap = Math.min(LONGEST_USE_GAP, 2 * useGap);
    return true;
  }

  public boolean isIdlerThan(Copy other) {
    return nextUse < other.nextUse;
  }

  public String key() {
    return key;
  }

  /** Tells most other keys apart without fetching its own from memory. */
  public boolean hasKey(String wanted) {
    return keyHash == wanted.hashCode() && key.equals(wanted);
  }

  /** Whether it is in a local tier. */
  public boolean isHeld() {
    return held;
  }

  /** It enters a local tier, and shares the tier's own instance of its key. */
  public void enter(String heldKey) {
    key = heldKey;
    held = true;
  }

  public void leave() {
    held = false;
  }

  public long stamp() {
    return stamp;
  }

  public long expiresAt() {
    return expiresAt;
  }

  /** When its loader was called. */
  public long begunAt() {
    return expiresAt - lifetime - loadTime;
  }

  /** Whether it was written, or made from other values, which may be older than its load. */
  public boolean inherits() {
    return Arrays.stream(traits.inherited()).anyMatch(scope -> scope != Scopes.UNKNOWN_ROWS);
  }

  public long loadTime() {
    return loadTime;
  }

  public boolean isUnexpired(long now) {
    return now < expiresAt;
  }

  /** Two loads of a key may end at the same moment, if the first has timed out. */
  public boolean isSameLoad(Copy other) {
    return loadedAt == other.loadedAt
        && loadTime == other.loadTime
        && epoch == other.epoch
        && seq == other.seq;
  }

  /** Whether its stamp means anything in a view: a flight may hold it across a cold reset. */
  public boolean isOf(View current) {
    return view == current;
  }

  /** Rule 3. */
  public boolean isValid(View current) {
    return isOf(current) && view.isValid(stamp, keyScope, traits.scopes());
  }

  /**
   * Whether no record covers it, not even a soft one. Its stamp then moves up to {@code pos}, which
   * the caller read beforehand, so that later hits skip the floors. Of two racing threads either
   * may win: both stamps are true.
   */
  public boolean isCurrent(long pos) {
    long known = stamp;
    if (known >= pos) {
      return true;
    }
    if (!view.isCurrent(known, keyScope, traits.scopes())) {
      return false;
    }
    stamp = pos;
    return true;
  }

  /** When a valid copy expires or was first softly invalidated, whichever is earlier. */
  public long staleSince() {
    long softenedAt = decline == null ? Long.MAX_VALUE : decline.softenedAt;
    if (softenedAt == Long.MAX_VALUE && stamp < view.pos()) {
      softenedAt = view.softenedAt(stamp, scopes());
      if (softenedAt != Long.MAX_VALUE) {
        decline().softenedAt = softenedAt;
      }
    }
    return Math.min(expiresAt, softenedAt);
  }

  /** The pause after the last load that failed to replace it, or 0 if none has. */
  public long pause() {
    return decline == null ? 0 : decline.pause;
  }

  public long retryAt() {
    return decline == null ? 0 : decline.retryAt;
  }

  public void pause(long length, long until) {
    decline().pause = length;
    decline().retryAt = until;
  }

  /** Whether a hit need not think about expiry or refresh. */
  public boolean isCalm(long now) {
    return now < calmUntil;
  }

  /**
   * Whether a hit must take the slow path: the copy has expired, or this read has drawn its
   * refresh. The draw is XFetch: its odds rise by a factor of e with each lead nearer to expiry.
   */
  public boolean needsAttention(long now, Loop loop) {
    if (isUnexpired(now)) {
      long left = expiresAt - now;
      if (!mayRefresh
          || left > refreshWindow()
          || left > lead() * -Math.log(loop.random().nextDouble())) {
        return false;
      }
      mayRefresh = false;
      refreshDue = true;
    }
    return true;
  }

  /** Returns true once after a hit has drawn the refresh. */
  public boolean takeRefresh() {
    boolean due = refreshDue;
    if (due) {
      refreshDue = false;
    }
    return due;
  }

  private long refreshWindow() {
    return Math.min(LEADS_IN_WINDOW * lead(), lifetime / 3);
  }

  /** How long before expiry a refresh should start, to land in time. */
  private long lead() {
    return 2 * loadTime + REFRESH_OVERHEAD;
  }

  private Decline decline() {
    if (decline == null) {
      decline = new Decline();
    }
    return decline;
  }
}
