package io.corral.impl.redis;

import io.corral.impl.coherence.Log;
import io.corral.sim.Scripts;
import io.corral.sim.SimSetup;
import io.corral.sim.World;

/** A log whose clock and faults a test drives. Its calls wait, and throw what it answers. */
abstract class LogUnderTest {
  long now = World.seconds(1.8e9);

  final void advance(long nanos) {
    now += nanos;
  }

  abstract Scripts scripts(SimSetup setup, Log.Asker caller);

  abstract Log.Archived floors(long epoch, long... scopes);

  abstract void flush();

  /** Keeps the data under a new replication id, as a promotion does. */
  abstract void changeIdentity();
}
