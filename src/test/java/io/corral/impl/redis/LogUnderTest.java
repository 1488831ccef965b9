package io.corral.impl.redis;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Settings;
import io.corral.sim.World;

/** A log whose clock and faults a test drives. Its calls wait, and throw what it answers. */
abstract class LogUnderTest {
  long now = World.seconds(1.8e9);

  final void advance(long nanos) {
    now += nanos;
  }

  abstract Log.Synced sync(Settings settings, long overlap, Log.Sync sync);

  abstract Log.Appended append(Settings settings, long overlap, long[] scopes);

  abstract void leave(Settings settings, long overlap, long node);

  abstract void flush();

  /** Keeps the data under a new replication id, as a restart or a promotion does. */
  abstract void changeIdentity();
}
