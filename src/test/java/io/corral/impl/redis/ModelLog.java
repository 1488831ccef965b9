package io.corral.impl.redis;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Settings;
import io.corral.sim.ControlModel;

/** The simulation's model of the scripts. */
final class ModelLog extends LogUnderTest {
  private ControlModel control = new ControlModel();
  private long server;
  private long candidates;

  @Override
  Log.Synced sync(Settings settings, long overlap, Log.Sync sync) {
    return control.sync(call(settings, overlap), sync);
  }

  @Override
  Log.Appended append(Settings settings, long overlap, long[] scopes) {
    return control.append(call(settings, overlap), scopes);
  }

  @Override
  void leave(Settings settings, long overlap, long node) {
    control.leave(call(settings, overlap), node);
  }

  @Override
  void flush() {
    control = new ControlModel();
  }

  @Override
  void changeIdentity() {
    server++;
  }

  private ControlModel.Call call(Settings settings, long overlap) {
    return new ControlModel.Call(server, now, ++candidates, settings, overlap);
  }
}
