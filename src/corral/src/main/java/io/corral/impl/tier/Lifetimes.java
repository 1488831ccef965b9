package io.corral.impl.tier;

import io.corral.CacheOptions;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.config.Limits;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CacheListener;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Inheritance;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Stored;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides how long the result of a load lives.
 *
 * <p>A node limits an entry's lifetime to its own {@code ttl} or {@code negativeTtl}, and to the
 * {@code ttl} of each cache that the value was made from. The exception is an entry whose loader
 * gave it a longer one.
 *
 * <p>For {@code replicaLag}, it compares a load's start with the time of the last record of each of
 * the value's scopes.
 */
public final class Lifetimes {
  /** Keys that are warmed together are spread over at least this share of their ttl. */
  private static final double WARM_JITTER = 0.75;

  private final CacheOptions options;
  private final long lag;
  private final Loop loop;
  private final Coherence coherence;
  private final Nesting nesting;
  private final Ttls ttls;
  private final CacheListener listener;

  Lifetimes(CacheOptions options, NodeTiers node, Nesting nesting, CacheListener listener) {
    this.nesting = nesting;
    this.ttls = node.ttls();
    this.options = options;
    this.lag = options.getReplicaLag().toNanos();
    this.loop = node.loop();
    this.coherence = node.coherence();
    this.listener = listener;
  }

  /**
   * Whether a replica may lack a change to such a value. Without a lease, this node cannot tell.
   */
  public boolean mayLag(CacheKey key, @Nullable Copy known) {
    if (lag == 0) {
      return false;
    }
    long[] scopes = Copy.likelyScopes(key, known);
    long now = loop.now();
    return now < lagEnd(scopes) || !coherence.view().isLeased(now);
  }

  private long lagEnd(long[] scopes) {
    return coherence.view().lastInvalidated(scopes) + lag;
  }

  /** Makes a loader's result into a value, at the moment that it returns. */
  public Stored store(
      CacheKey key,
      boolean bypassed,
      boolean warming,
      Loaded loaded,
      Inheritance inherited,
      Stamp stamp,
      long begunAt) {
    long now = loop.now();
    long lagEnd =
        lag == 0
            ? Long.MIN_VALUE
            : lagEnd(Stored.scopes(key, loaded.content(), loaded.tags(), inherited.scopes()));
    boolean lagging = begunAt < lagEnd;
    long end = Math.min(inherited.expiresAt(), lagging ? lagEnd : Long.MAX_VALUE);
    boolean storable = isStorable(loaded, inherited) && !bypassed;
    long ttl = storable ? ttl(loaded, warming) : 0;
    long lifetime = Math.max(0, Math.min(ttl, end - now));
    if (inherited.trust() == Stored.Trust.STALE) {
      // It expired when its oldest part did, and is kept for what is left of its stale windows.
      boolean kept = ttl > 0 && inherited.mayOutlive() && !lagging && !loaded.neverStale();
      lifetime = kept ? Math.min(-1, end - now) : 0;
    }
    return new Stored(
        stamp,
        coherence.clock().toRedis(now),
        lifetime,
        hasOwnTtl(loaded),
        now - begunAt,
        (lagging || loaded.neverStale()) && inherited.trust() == Stored.Trust.FULL
            ? Stored.Trust.PROVISIONAL
            : inherited.trust(),
        loaded.tags(),
        inherited.scopes(),
        loaded.etag(),
        loaded.content());
  }

  /**
   * Makes a value of what was written, whose tags and parts are unknown unless it gave them (rule
   * 9).
   */
  public Stored storeWritten(Loaded written, Inheritance inherited, Stamp stamp, boolean bypassed) {
    long now = loop.now();
    long[] scopes =
        inherited.scopes().length > 0
            ? inherited.scopes()
            : new long[] {nesting.scopeOfUnknownParts()};
    if (written.tags().isEmpty()) {
      scopes =
          LongStream.concat(
                  Arrays.stream(scopes), LongStream.of(Scopes.UNKNOWN_TAGS, Scopes.UNKNOWN_ROWS))
              .toArray();
    }
    long lifetime = Math.max(0, Math.min(ttl(written, false), inherited.expiresAt() - now));
    return new Stored(
        stamp,
        coherence.clock().toRedis(now),
        isStorable(written, inherited) && !bypassed ? lifetime : 0,
        hasOwnTtl(written),
        0,
        inherited.trust(),
        written.tags(),
        scopes,
        written.etag(),
        written.content());
  }

  /**
   * The value's lifetime on this node, whose ttl may be lower than that of the one that loaded it.
   */
  long allowed(Stored stored) {
    return stored.ownTtl()
        ? stored.lifetime()
        : Math.min(
            stored.lifetime(),
            Math.min(ttlFor(stored.content()), ttls.lowestOf(stored.inherited())));
  }

  /** A shorter one, such as an origin's limit, leaves the cache's ttl in force. */
  private boolean hasOwnTtl(Loaded loaded) {
    return loaded.ttl() != null
        && loaded.content() != null
        && loaded.ttl().compareTo(options.getTtl()) > 0;
  }

  private long ttlFor(@Nullable Content content) {
    return (content == null ? options.getNegativeTtl() : options.getTtl()).toNanos();
  }

  private boolean isStorable(Loaded loaded, Inheritance inherited) {
    Content content = loaded.content();
    if (loaded.noStore() || inherited.noStore()) {
      listener.on(CacheEvent.STORING_FORBIDDEN);
      return false;
    }
    if (content != null && content.size() > options.getMaxValueSize()) {
      listener.on(CacheEvent.VALUE_TOO_LARGE);
      return false;
    }
    if (loaded.tags().size() + inherited.scopes().length > Limits.TAGS_AN_ENTRY) {
      listener.on(CacheEvent.TOO_MANY_TAGS);
      return false;
    }
    return true;
  }

  private long ttl(Loaded loaded, boolean warming) {
    boolean absent = loaded.content() == null;
    long ttl = ttlFor(loaded.content());
    if (loaded.ttl() != null) {
      long asked = loaded.ttl().toNanos();
      ttl = absent ? Math.min(ttl, asked) : asked;
    }
    double jitter = Math.max(options.getJitter(), warming ? WARM_JITTER : 0);
    return ttl - (long) (ttl * jitter * loop.random().nextDouble());
  }
}
