package io.corral.impl.redis;

import io.corral.RedisConfig;
import io.corral.impl.cache.Counters;
import io.corral.impl.cache.EntryStore;
import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.Settings;
import io.corral.impl.config.RedisUrl;
import io.vertx.core.Vertx;

/** A node's Redis: the log and the entries of its namespace. Make and use it on the loop. */
public final class RedisStore {
  private final Topology topology;
  private final Log log;
  private final EntryStore entries;

  public RedisStore(
      Vertx vertx,
      Loop loop,
      RedisConfig config,
      String namespace,
      Settings settings,
      Counters<RedisEvent> counters) {
    Dialer dialer = new Dialer(vertx, loop, config, counters);
    this.topology =
        new Server(dialer, RedisUrl.parse("redis", config.getEndpoints().get(0))).warm();
    this.log = new RedisLog(topology, namespace, settings);
    this.entries = new RedisEntries(topology, namespace);
  }

  public Log log() {
    return log;
  }

  public EntryStore entries() {
    return entries;
  }

  public void close() {
    topology.close();
  }
}
