package io.corral.impl.load;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.election.Cycles;
import io.corral.impl.event.Purpose;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Inheritance;
import io.corral.impl.value.Stored;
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
  private final Purpose root;
  private final @Nullable Children children;
  private final Loop loop;
  private final Coherence coherence;
  private final Set<Long> scopes = new LinkedHashSet<>();
  private long[] inherited = Inheritance.NONE.scopes();
  private long expiresAt = Long.MAX_VALUE;
  private Stored.Trust trust = Stored.Trust.FULL;
  private boolean noStore;
  private boolean mayOutlive = true;
  private int unanswered;

  // By Redis's clock: when all parts had been loaded, and when the first may have been refreshed.
  private long partsFrom = Long.MIN_VALUE;
  private long partsUntil = Long.MAX_VALUE;

  /** In a batch, it takes the reads that name none of its keys, and so count for all. */
  private Parent ofCall = this;

  /** With {@code outer} as the load that is reading this key, if any. */
  public Parent(
      CacheKey key,
      @Nullable Parent outer,
      Purpose root,
      @Nullable Children children,
      Loop loop,
      Coherence coherence) {
    this.key = key;
    this.depth = outer == null ? 1 : outer.depth + 1;
    this.root = root;
    this.children = children;
    this.loop = loop;
    this.coherence = coherence;
  }

  /** Makes it one key of a batch, before the loader is called. */
  public Parent in(Parent batch) {
    ofCall = batch;
    return this;
  }

  /** The parent of a read that the loader makes without its {@code Load}. */
  public Parent ofCall() {
    return ofCall;
  }

  /** Whether it is a load of the node with this loop. */
  public boolean isOn(Loop other) {
    return loop == other;
  }

  /** Its loader has a thread of its own. */
  public void onBlocking() {
    if (children != null) {
      children.onBlocking();
    }
  }

  /** The loader has been given this answer. */
  public synchronized void use(Answer child) {
    inherit(child.copy().scopes());
    expiresAt = Math.min(expiresAt, child.expiresAt());
    noStore |= child.noStore();
    Stored part = child.copy().stored();
    mayOutlive &= part.mayOutlive();
    partsFrom = Math.max(partsFrom, part.loadedAt());
    partsUntil = Math.min(partsUntil, part.loadedAt() + part.lifetime() / 3 * 2);
    lowerTrust(child.stale() ? Stored.Trust.STALE : child.copy().trust());
  }

  /** The loader has been told that no tier holds this key, whose tags are therefore unknown. */
  public synchronized void useAbsence(CacheKey child) {
    inherit(Copy.likelyScopes(child, null));
    partsFrom = Long.MAX_VALUE;
  }

  /**
   * Whether a load that ended at that time, by Redis's clock, would have got the same loads of
   * these parts. In the last third of a part's life, another node may hold its refresh instead.
   */
  public synchronized boolean hadPartsAt(long time) {
    return partsFrom <= time && time < partsUntil;
  }

  /** A read must wait. Until it has ended, a value would have been made without it. */
  public synchronized void onWaiting() {
    unanswered++;
  }

  /** Call it once the read's result has been used. */
  public synchronized void onWaited() {
    unanswered--;
  }

  private void inherit(long[] more) {
    Arrays.stream(more).filter(scope -> scope != Scopes.ALL).forEach(scopes::add);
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

  /** What the outermost read is for. */
  public Purpose root() {
    return root;
  }

  /** The loader has said more of its value after that went out, so it must not stay as it is. */
  public void retract() {
    long[] own = {Scopes.ofKey(key.cache(), key.key())};
    loop.execute(() -> coherence.invalidate(own));
  }

  public Inheritance inheritance() {
    return ofCall == this ? own() : own().and(ofCall.own());
  }

  private synchronized Inheritance own() {
    if (unanswered > 0) {
      useFailure();
    }
    // All keys of a batch share one array.
    if (inherited.length != scopes.size()) {
      inherited = scopes.stream().mapToLong(Long::longValue).toArray();
    }
    return new Inheritance(inherited, expiresAt, trust, noStore, mayOutlive);
  }

  /** Returns the promise for a child read to complete in place of the loader's. On the loop. */
  public Promise<Answer> await(CacheKey child, Promise<Answer> loader) {
    Promise<Answer> read = children == null ? loader : children.await(key, child, loader);
    if (depth >= Cycles.MOST_DEPTH) {
      read.tryFail(
          new CorralException(
              ErrorCode.LOAD_FAILED, "nested reads go more than " + Cycles.MOST_DEPTH + " deep"));
    }
    return read;
  }
}
