package io.corral.impl.write;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Mode;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.OwnRecord;
import io.corral.impl.coherence.Position;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.event.Purpose;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Incoming;
import io.corral.impl.tier.Lifetimes;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Rule 18: one write, from just before it begins. Make and use it on the loop. */
final class Draft {
  private final CacheKey key;
  private final Coherence coherence;
  private final Tiers tiers;
  private final Lifetimes lifetimes;
  private final Parent parent;
  private final Stamp begun;
  private final long scope;
  private final Charge charge;

  /** With {@code asOf} for a write that has begun already. */
  Draft(CacheKey key, Tiers tiers, Charge charge, @Nullable Position asOf) {
    this.charge = charge;
    this.key = key;
    this.coherence = tiers.coherence();
    this.tiers = tiers;
    this.lifetimes = tiers.lifetimes();
    // A write holds no permit, and no read waits for it. It has no use for stale values.
    this.parent = new Parent(key, null, Purpose.REFRESH, null, tiers.loop(), coherence);
    this.begun = asOf == null ? tiers.view().stamp() : asOf.stampIn(tiers.view());
    this.scope = Scopes.ofKey(key.cache(), key.key());
  }

  /** What a write that runs as a loader is given. Whatever it reads must come from the primary. */
  Origin.Request request(TraceSpan span) {
    Incoming incoming = tiers.loads().unreserved();
    charge.keep(incoming.charge());
    incoming.charge().release();
    return new Origin.Request(
        key.key(), null, /* recentlyInvalidated= */ true, parent, incoming, span);
  }

  /** The origin has the value: invalidates the key, and caches the value if nothing raced it. */
  Future<Void> publish(Loaded written) {
    return publish(new long[0], written);
  }

  /** The same for a value that is only in the queue. */
  Future<Void> publishQueued(Loaded written) {
    return publish(new long[] {Scopes.ofQueue(key.cache())}, written);
  }

  /** Invalidates the key: a write that has failed may have changed the origin all the same. */
  Future<Void> abandon() {
    return coherence.invalidate(new long[] {scope});
  }

  private Future<Void> publish(long[] others, Loaded written) {
    return coherence.invalidate(
        others, new OwnRecord(scope, own -> store(written, own, 1 + others.length)));
  }

  private Future<Void> store(Loaded written, Stamp own, int appended) {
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
    // Its caller may have been told UNCONFIRMED by now. Then nothing pays for a write to Redis.
    return charge.tryRetain()
        ? tiers.shared().write(key, stored, charge).andThen(shared -> charge.release())
        : succeededFuture();
  }
}
