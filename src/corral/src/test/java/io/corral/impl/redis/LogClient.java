package io.corral.impl.redis;

import static io.corral.sim.World.seconds;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Setup;
import io.corral.impl.coherence.Stamp;
import io.corral.sim.Scripts;
import io.corral.sim.SimSetup;
import java.util.List;

/** Follows the log as a node does, and says of itself whatever a test sets. */
final class LogClient {
  private final LogUnderTest redis;
  private final long node;
  long address;
  SimSetup setup;
  Stamp position = Stamp.NONE;
  long version;
  boolean veteran;
  boolean witnessed;
  long reached;
  long ended;
  long endedFor;
  List<Long> known = List.of();
  private List<Setup> remembered = List.of();
  private String server = "";
  private long trustEnd;

  LogClient(LogUnderTest redis, long node, SimSetup setup) {
    this.redis = redis;
    this.node = node;
    this.address = -node;
    this.setup = setup;
  }

  LogClient join() {
    sync();
    sync();
    return this;
  }

  Log.Synced sync() {
    Settings own = setup.settings();
    Setup mine =
        new Setup(
            own.hashCode() | 1, seconds(60), own.lease(), own.rideThrough(), 1, List.of(5L, -6L));
    Log.Wish wish =
        new Log.Wish(
            own.lease(),
            own.rideThrough(),
            own.lease(),
            own.rideThrough(),
            remembered,
            List.of(mine));
    Log.Arrival arrival = new Log.Arrival(reached, ended, endedFor, known);
    try {
      Log.Synced reply =
          scripts().sync(new Log.Sync(node, address, version, veteran, witnessed, wish, arrival));
      position = reply.records().end();
      version = reply.version();
      remembered = reply.setups();
      server = reply.server();
      trustEnd = reply.time() + seconds(2);
      known = reply.roster().stream().map(Log.Member::node).toList();
      reached = reply.epoch();
      return reply;
    } catch (Log.Closed closed) {
      reached = closed.epoch();
      throw closed;
    }
  }

  Log.Appended append(long... scopes) {
    return scripts().append(scopes);
  }

  void leave() {
    scripts().leave(node);
  }

  /** How the roster lists it. */
  Log.Member listed(long leaseLeft, long sawVersion) {
    return new Log.Member(node, leaseLeft, position, address, sawVersion);
  }

  private Scripts scripts() {
    long hold = Math.max(setup.settings().lease(), setup.settings().rideThrough());
    return redis.scripts(setup, new Log.Asker(position, hold, server, trustEnd));
  }
}
