package io.corral;

import io.corral.impl.wiring.Factory;
import io.vertx.core.Future;
import java.time.Duration;

/**
 * A clock for tests, which stands still until it is advanced. A node that is {@linkplain
 * CorralOptions#setClock given one} takes lifetimes, stale windows and timeouts from it. Any thread
 * may call it, and no method blocks.
 */
public interface ManualClock {

  /** A new clock. Several nodes may have it, at once or one after another. */
  static ManualClock create() {
    return Factory.manualClock();
  }

  /**
   * Moves the time in one jump. Calls that were made before this one begin at the old time, and all
   * later ones at the new time, whether or not you wait for the future.
   *
   * <p>Each timer whose time has passed fires once, the earliest first. What it starts, such as the
   * retry of a write, starts at the new time. A load that is running grows older too, so {@link
   * #settle} first unless it is meant to be slow.
   *
   * @return succeeds once those timers have fired
   * @throws IllegalArgumentException if the duration is negative, or takes the clock more than 50
   *     years from its start
   */
  Future<Void> advance(Duration duration);

  /**
   * Succeeds once no loader or writer is running, background refreshes included, and their results
   * are in the cache. It does not move the time, nor wait for work that needs the time to move. It
   * fails with a {@link java.util.concurrent.TimeoutException} after 10 s of real time.
   */
  Future<Void> settle();
}
