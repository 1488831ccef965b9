package io.corral.impl.redis;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Settings;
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
  Log.Synced sync(Settings settings, long overlap, Log.Sync sync) {
    return Await.result(log(settings, overlap).sync(sync));
  }

  @Override
  Log.Appended append(Settings settings, long overlap, long[] scopes) {
    return Await.result(log(settings, overlap).append(scopes));
  }

  @Override
  void leave(Settings settings, long overlap, long node) {
    Await.result(log(settings, overlap).leave(node));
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

  private Log log(Settings settings, long overlap) {
    return new RedisLog(new TimedScripts(client, () -> now, overlap), "shop", settings, () -> {});
  }
}
