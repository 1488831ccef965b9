package io.corral.sim;

import io.corral.impl.coherence.Log;

/** One call of the log's scripts, in Java. The contract suite holds them to the Lua. */
public interface Scripts {
  /** What each call brings with it. */
  record Call(Identity server, long now, long candidate, SimSetup setup, Log.Asker caller) {}

  static Scripts of(Control control, Call call) {
    return call.setup.released()
        ? new ReleasedModel(control, call)
        : new ControlModel(control, call);
  }

  Log.Synced sync(Log.Sync sync);

  Log.Appended append(long[] scopes);

  void leave(long node);

  /** The one script that begins no epoch. */
  static Log.Archived floors(Control control, long epoch, long[] scopes) {
    return (control.epoch == epoch ? control.archive : new ArchiveModel()).floors(scopes);
  }
}
