package io.corral.impl.redis;

import io.corral.impl.coherence.Log;
import io.corral.sim.Control;
import io.corral.sim.Identity;
import io.corral.sim.Scripts;
import io.corral.sim.SimSetup;

/** The simulation's model of the scripts. */
final class ModelLog extends LogUnderTest {
  private Control control = new Control();
  private Identity server;
  private long ids = 1;

  ModelLog(boolean tellsWhoItIs) {
    server = tellsWhoItIs ? new Identity(1, false, 1, 0) : Identity.UNTOLD;
  }

  @Override
  Scripts scripts(SimSetup setup, Log.Asker caller) {
    return Scripts.of(control, new Scripts.Call(server, now, ++ids, setup, caller));
  }

  @Override
  Log.Archived floors(long epoch, long... scopes) {
    return Scripts.floors(control, epoch, scopes);
  }

  @Override
  void flush() {
    control = new Control();
  }

  @Override
  void changeIdentity() {
    server = server.demotedAndPromoted(++ids, /* byCommand= */ true);
  }
}
