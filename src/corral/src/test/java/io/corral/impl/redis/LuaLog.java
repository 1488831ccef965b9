package io.corral.impl.redis;

import io.corral.impl.coherence.Log;
import io.corral.sim.Scripts;
import io.corral.sim.SimCluster;
import io.corral.sim.SimSetup;
import io.corral.testing.Await;
import io.corral.testing.RedisServer;
import io.vertx.redis.client.Redis;

/** The real scripts in a real Redis, through {@link RedisLog}. */
final class LuaLog extends LogUnderTest {
  private final RedisServer server;
  private final Redis client;

  LuaLog(RedisServer server, Redis client) {
    this.server = server;
    this.client = client;
    flush();
  }

  @Override
  Scripts scripts(SimSetup setup, Log.Asker caller) {
    Topology timed = new TimedScripts(client, () -> now, setup.overlap());
    if (setup.released()) {
      return new ReleasedScripts(timed, setup, caller.position());
    }
    Log log = new RedisLog(timed, "shop", setup.settings(), () -> {});
    return new Scripts() {
      @Override
      public Log.Synced sync(Log.Sync sync) {
        return Await.result(log.sync(caller, sync));
      }

      @Override
      public Log.Appended append(long[] scopes) {
        return Await.result(log.append(caller, scopes));
      }

      @Override
      public void leave(long node) {
        Await.result(log.leave(caller, node));
      }
    };
  }

  @Override
  Log.Archived floors(long epoch, long... scopes) {
    Topology timed = new TimedScripts(client, () -> now, 0);
    return Await.result(
        new RedisLog(timed, "shop", SimCluster.DEFAULTS, () -> {}).floors(epoch, scopes));
  }

  @Override
  void flush() {
    server.call("FLUSHALL");
  }

  @Override
  void changeIdentity() {
    // A primary takes a new id when it is promoted. Its own primary never answers: it is itself.
    server.call("REPLICAOF", "127.0.0.1", server.port());
    server.call("REPLICAOF", "NO", "ONE");
  }
}
