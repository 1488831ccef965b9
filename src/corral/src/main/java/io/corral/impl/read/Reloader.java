package io.corral.impl.read;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.event.Purpose;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Children;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.load.QueueLookup;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Incoming;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Inheritance;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Loads a copy's key again, for nobody. No read joins such a load, nothing of it is stored, and it
 * starts no {@code minReloadInterval}. It never queues for a permit or for room. On the loop.
 */
public final class Reloader {
  private final Reading reading;
  private final Tiers tiers;
  private final LoadLimiter limiter;
  private final QueuedWrites queued;

  /** Or a slow origin would let these loads gather all the permits. */
  private final int mostRunning;

  private int running;

  Reloader(Reading reading, LoadLimiter limiter) {
    this.reading = reading;
    this.tiers = reading.tiers();
    this.limiter = limiter;
    this.queued = new QueuedWrites(reading);
    this.mostRunning = Math.max(1, reading.options().getMaxConcurrentLoads() / 4);
  }

  /** Whether a load could begin now, ahead of no other. */
  public boolean hasPermit() {
    return running < mostRunning && limiter.hasPermit();
  }

  /**
   * Fails if the load cannot begin at once, fails, or gives a value that could not be cached.
   *
   * @param use has the value, which is charged to the memory budget until its future completes
   */
  public <T> Future<T> reload(Copy copy, Origin origin, Function<Reloaded, Future<T>> use) {
    Incoming incoming = tiers.loads().tryReserve(copy.size());
    if (incoming == null) {
      return failedFuture("there is no room for the value");
    }
    return incoming.charge().during(held -> find(copy, origin, incoming).compose(use));
  }

  /** Rule 19. */
  private Future<Reloaded> find(Copy copy, Origin origin, Incoming incoming) {
    Future<QueueLookup.@Nullable Pending> look =
        queued.needLook() ? queued.find(copy.key()) : succeededFuture();
    return look.compose(
        write -> {
          if (write != null) {
            incoming.settle(Loaded.of(write.content()).size());
            return succeededFuture(new Reloaded(write.content(), /* fromSameParts= */ true));
          }
          return hasPermit()
              ? limiter.run(permit -> call(copy, origin, incoming, permit), /* behind= */ true)
              : failedFuture("no permit is free");
        });
  }

  private Future<Reloaded> call(
      Copy copy, Origin origin, Incoming incoming, LoadLimiter.Permit permit) {
    running++;
    Charge held = incoming.charge().retain();
    permit.onEnd(
        () -> {
          running--;
          held.release();
        });
    CacheKey key = tiers.keyOf(copy.key());
    // It holds up no key, so it can be in no cycle.
    Children children = new Children(permit, incoming, reading.cycles().new Waiter(Set.of()));
    Parent parent =
        new Parent(key, null, Purpose.WARM, children, reading.loop(), tiers.coherence());
    boolean mayLag = tiers.lifetimes().mayLag(key, copy);
    // A loader that hangs must not keep the copy in memory.
    long loadedAt = copy.loadedAt();
    return origin
        .load(
            List.of(new Origin.Request(key.key(), null, mayLag, parent, incoming, TraceSpan.NONE)))
        .compose(
            results -> {
              Loaded loaded = results.get(0);
              incoming.settle(loaded.size());
              Inheritance parts = parent.inheritance();
              return loaded.noStore() || parts.noStore() || parts.trust() != Stored.Trust.FULL
                  ? failedFuture("the value is not one to keep")
                  : succeededFuture(new Reloaded(loaded.content(), parent.hadPartsAt(loadedAt)));
            });
  }
}
