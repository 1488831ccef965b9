package io.corral.impl.tier;

import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.View;
import io.corral.impl.value.Stored;

/**
 * Rule 9: whether one cache's values are made from others. A write that read nothing does not say
 * what its value is made from, so in such a cache that value must end with any invalidation.
 *
 * <p>Only a value that a loader made can tell. The node that loads it tells the others by a record,
 * which also ends what they wrote while they believed otherwise. Use it on the loop.
 *
 * <p>To be safe, a node with several Java caches assumes that each uses nested reads, until it has
 * seen one of its loaded values.
 */
public final class Nesting {
  private final long scope;
  private final Coherence coherence;

  private volatile boolean possible;
  private boolean seenPlain;
  private boolean seenNested;
  private boolean announcing;

  Nesting(String cache, Coherence coherence) {
    this.scope = Scopes.ofNesting(cache);
    this.coherence = coherence;
  }

  /** There is something that the loaders could read. Any thread may call this. */
  public void suspect() {
    possible = true;
  }

  /** The scope that stands for the unknown parts of a written value. */
  long scopeOfUnknownParts() {
    return isKnown() || (possible && !seenPlain) ? Scopes.ANY_RECORD : scope;
  }

  /** Learns from a value of any source. A loader may well find a key absent before it reads. */
  void learnFrom(Stored stored) {
    seenPlain |= stored.inherited().length == 0 && stored.content() != null && !stored.isDegraded();
    seenNested = isKnown() || hasParts(stored);
  }

  /** This node has made the value. If it has parts, the log must say so, and go on saying it. */
  void onMade(Stored stored) {
    if (hasParts(stored) && !announcing && coherence.isInSync() && !isInTheLog()) {
      announcing = true;
      coherence.invalidate(new long[] {scope}).onComplete(ended -> announcing = false);
    }
  }

  private boolean isKnown() {
    return seenNested || coherence.view().lastRecordOf(scope) > 0;
  }

  private boolean isInTheLog() {
    View view = coherence.view();
    long last = view.lastRecordOf(scope);
    return last > view.horizon() && view.stampAt(last - 1).epoch() == view.stamp().epoch();
  }

  private boolean hasParts(Stored stored) {
    for (long part : stored.inherited()) {
      if (part != scope && !Scopes.isReserved(part)) {
        return true;
      }
    }
    return false;
  }
}
