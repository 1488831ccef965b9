package io.corral.impl.cache;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Mode;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.OwnRecord;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.flight.CacheKey;
import io.vertx.core.Future;

/** Rule 18: one write, from just before it begins. Make and use it on the loop. */
public final class Draft {
  private final CacheKey key;
  private final Coherence coherence;
  private final Tiers tiers;
  private final Lifetimes lifetimes;
  private final Parent parent;
  private final Stamp begun;
  private final long scope;

  Draft(CacheKey key, Protocol protocol, Tiers tiers) {
    this.key = key;
    this.coherence = protocol.coherence();
    this.tiers = tiers;
    this.lifetimes = tiers.lifetimes();
    this.parent = Parent.ofWrite(key, protocol);
    this.begun = tiers.view().stamp();
    this.scope = Scopes.ofKey(key.cache(), key.key());
  }

  /** What a write that runs as a loader is given. Whatever it reads must come from the primary. */
  public Origin.Request request() {
    return new Origin.Request(key.key(), null, /* recentlyInvalidated= */ true, parent);
  }

  /** The origin has the value: invalidates the key, and caches the value if nothing raced it. */
  public Future<Void> publish(Origin.Loaded written) {
    return publish(new long[0], written);
  }

  /** The same for a value that is only in the queue. */
  public Future<Void> publishQueued(Origin.Loaded written) {
    return publish(new long[] {Scopes.ofQueue(key.cache())}, written);
  }

  /** Invalidates the key: a write that has failed may have changed the origin all the same. */
  public Future<Void> abandon() {
    return coherence.invalidate(new long[] {scope});
  }

  private Future<Void> publish(long[] others, Origin.Loaded written) {
    return coherence.invalidate(
        others, new OwnRecord(scope, own -> store(written, own, 1 + others.length)));
  }

  private Future<Void> store(Origin.Loaded written, Stamp own, int appended) {
    Stored stored =
        lifetimes.storeWritten(written, parent.inheritance(), own, tiers.mode() == Mode.BYPASS);
    // Records are not in the order of the commits:
    //   1. this node commits v1             2. another commits v2, and appends
    //   3. this node appends
    // The stamp from 3 would say that v1 reflects the record from 2.
    if (!tiers.view().isOnlyRecordSince(begun, own, appended, stored.scopes(key))) {
      return succeededFuture();
    }
    tiers.keep(tiers.copyOf(key, stored));
    return tiers.share(key, stored);
  }
}
