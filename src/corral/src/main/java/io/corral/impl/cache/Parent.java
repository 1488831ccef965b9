package io.corral.impl.cache;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.flight.CacheKey;
import io.corral.impl.flight.Cycles;
import io.vertx.core.Promise;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rule 15: one key's load as the parent of the reads that its loader makes. It collects what they
 * pass on to its value, from the loader's own threads.
 */
public final class Parent {
  private final CacheKey key;
  private final int depth;
  private final Query.Purpose root;
  private final @Nullable Children children;
  private final Protocol protocol;
  private final Set<Long> scopes = new LinkedHashSet<>();
  private long expiresAt = Long.MAX_VALUE;
  private Stored.Trust trust = Stored.Trust.FULL;
  private boolean noStore;
  private boolean mayOutlive = true;

  /**
   * What a value gets from those that it was made of.
   *
   * @param mayOutlive whether all are there, and of a kind that a stale window may serve
   */
  record Inheritance(
      long[] scopes, long expiresAt, Stored.Trust trust, boolean noStore, boolean mayOutlive) {
    static final Inheritance NONE =
        new Inheritance(new long[0], Long.MAX_VALUE, Stored.Trust.FULL, false, true);
  }

  Parent(CacheKey key, Query query, Children children, Protocol protocol) {
    this(key, query.parent(), query.root(), children, protocol);
  }

  private Parent(
      CacheKey key,
      @Nullable Parent own,
      Query.Purpose root,
      @Nullable Children children,
      Protocol protocol) {
    this.root = root;
    this.protocol = protocol;
    this.key = key;
    this.depth = own == null ? 1 : own.depth + 1;
    this.children = children;
  }

  /** A write holds no permit, and no read waits for it. It has no use for stale values. */
  static Parent ofWrite(CacheKey key, Protocol protocol) {
    return new Parent(key, null, Query.Purpose.REFRESH, null, protocol);
  }

  /** The loader has been given this answer. */
  public synchronized void use(Answer child) {
    Arrays.stream(child.copy().scopes()).filter(scope -> scope != Scopes.ALL).forEach(scopes::add);
    expiresAt = Math.min(expiresAt, child.expiresAt());
    noStore |= child.noStore();
    mayOutlive &= child.copy().stored().mayOutlive();
    lowerTrust(child.stale() ? Stored.Trust.STALE : child.copy().trust());
  }

  /** A read has failed. If the loader goes on regardless, its value lacks a part. */
  public synchronized void useFailure() {
    expiresAt = 0;
    mayOutlive = false;
    lowerTrust(Stored.Trust.PARTIAL);
  }

  private void lowerTrust(Stored.Trust to) {
    trust = to.compareTo(trust) > 0 ? to : trust;
  }

  Query.Purpose root() {
    return root;
  }

  /** The loader has said more of its value after that went out, so it must not stay as it is. */
  public void retract() {
    long[] own = {Scopes.ofKey(key.cache(), key.key())};
    protocol.loop().execute(() -> protocol.coherence().invalidate(own));
  }

  synchronized Inheritance inheritance() {
    long[] inherited =
        scopes.isEmpty()
            ? Inheritance.NONE.scopes
            : scopes.stream().mapToLong(Long::longValue).toArray();
    return new Inheritance(inherited, expiresAt, trust, noStore, mayOutlive);
  }

  /** Returns the promise for a child read to complete in place of the loader's. On the loop. */
  Promise<Answer> await(CacheKey child, Promise<Answer> loader) {
    Promise<Answer> read = children == null ? loader : children.await(key, child, loader);
    if (depth >= Cycles.MOST_DEPTH) {
      read.tryFail(
          new CorralException(
              ErrorCode.LOAD_FAILED, "nested reads go more than " + Cycles.MOST_DEPTH + " deep"));
    }
    return read;
  }
}
