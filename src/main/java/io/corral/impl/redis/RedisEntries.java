package io.corral.impl.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.cache.EntryStore;
import io.corral.impl.flight.CacheKey;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Entries as plain strings, named {@code corral:namespace:cache:version:key}. */
final class RedisEntries implements EntryStore {
  private final Topology redis;
  private final String prefix;

  RedisEntries(Topology redis, String namespace) {
    this.redis = redis;
    this.prefix = "corral:" + namespace + ":";
  }

  @Override
  public Future<byte @Nullable []> get(CacheKey key) {
    String name = nameOf(key);
    return redis
        .send(Lane.ENTRIES, name, Request.cmd(Command.GET).arg(name))
        .map(entry -> entry == null ? null : entry.toBytes());
  }

  @Override
  public Future<Void> set(CacheKey key, byte[] entry, long lifetime) {
    String name = nameOf(key);
    long millis = NANOSECONDS.toMillis(lifetime) + 1;
    return redis
        .send(
            Lane.ENTRIES, name, Request.cmd(Command.SET).arg(name).arg(entry).arg("PX").arg(millis))
        .mapEmpty();
  }

  @Override
  public void unlink(List<CacheKey> keys) {
    redis.unlink(keys.stream().map(this::nameOf).toList());
  }

  String nameOf(CacheKey key) {
    // A brace would let the key choose its Cluster slot. No name before it holds a colon.
    String escaped = key.key().replace("%", "%25").replace("{", "%7B");
    return prefix + key.cache() + ":" + key.version() + ":" + escaped;
  }
}
