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

/**
 * Rule 15: one key's load as the parent of the reads that its loader makes. It collects what they
 * pass on to its value, from the loader's own threads.
 */
public final class Parent {
  private final CacheKey key;
  private final int depth;
  private final Query.Purpose root;
  private final Children children;
  private final Protocol protocol;
  private final Set<Long> scopes = new LinkedHashSet<>();
  private long expiresAt = Long.MAX_VALUE;
  private Stored.Trust trust = Stored.Trust.FULL;
  private boolean noStore;

  /** What a value gets from those that it was made of. */
  record Inheritance(long[] scopes, long expiresAt, Stored.Trust trust, boolean noStore) {}

  Parent(CacheKey key, Query query, Children children, Protocol protocol) {
    Parent own = query.parent();
    this.root = query.root();
    this.protocol = protocol;
    this.key = key;
    this.depth = own == null ? 1 : own.depth + 1;
    this.children = children;
  }

  /** The loader has been given this answer. */
  public synchronized void use(Answer child) {
    Arrays.stream(child.copy().scopes()).filter(scope -> scope != Scopes.ALL).forEach(scopes::add);
    expiresAt = Math.min(expiresAt, child.expiresAt());
    noStore |= child.noStore();
    lowerTrust(child.stale() ? Stored.Trust.STALE : child.copy().stored().trust());
  }

  /** A read has failed. If the loader goes on regardless, its value lacks a part. */
  public synchronized void useFailure() {
    expiresAt = 0;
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
    return new Inheritance(
        scopes.stream().mapToLong(Long::longValue).toArray(), expiresAt, trust, noStore);
  }

  /** Returns the promise for a child read to complete in place of the loader's. On the loop. */
  Promise<Answer> await(CacheKey child, Promise<Answer> loader) {
    Promise<Answer> read = children.await(key, child, loader);
    if (depth >= Cycles.MOST_DEPTH) {
      read.tryFail(
          new CorralException(
              ErrorCode.LOAD_FAILED, "nested reads go more than " + Cycles.MOST_DEPTH + " deep"));
    }
    return read;
  }
}
