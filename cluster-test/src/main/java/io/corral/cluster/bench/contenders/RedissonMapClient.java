package io.corral.cluster.bench.contenders;

import io.corral.cluster.bench.harness.JvmAddresses;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.AsyncIterator;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.MapLoaderAsync;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.api.options.LocalCachedMapOptions.EvictionPolicy;
import org.redisson.api.options.LocalCachedMapOptions.ReconnectionStrategy;
import org.redisson.config.Config;

/**
 * Redisson's {@code RLocalCachedMap} through its async API, with its default Kryo codec and its own
 * local provider, in which {@code useObjectAsCacheKey} spares a hit the encoding of its key.
 *
 * <p>It has Kryo 5 and {@code ReconnectionStrategy.CLEAR}. Its entries never expire, while those of
 * the other contenders last an hour.
 */
final class RedissonMapClient implements Client {
  private final RedissonClient redisson;

  RedissonMapClient(JvmAddresses place) {
    Config config = new Config();
    // Twice the cores, rather than the default of 32.
    config.setNettyThreads(0).useSingleServer().setAddress(place.redis());
    redisson = Redisson.create(config);
  }

  @Override
  public Cache open(String name, boolean cramped, TimedOrigin origin) {
    LocalCachedMapOptions<String, Object> options =
        LocalCachedMapOptions.<String, Object>name(name)
            .timeToLive(TTL)
            .useObjectAsCacheKey(true)
            .reconnectionStrategy(ReconnectionStrategy.CLEAR)
            .loaderAsync(new Loader(origin));
    if (cramped) {
      options.evictionPolicy(EvictionPolicy.LRU).cacheSize(origin.shape().cramped());
    }
    return new Items(redisson.getLocalCachedMap(options));
  }

  /** No call blocks, and each caller goes on where its answer arrives. */
  @Override
  public void start(int eventLoop, Runnable caller) {
    caller.run();
  }

  private record Loader(TimedOrigin origin) implements MapLoaderAsync<String, Object> {
    @Override
    public CompletionStage<Object> load(String key) {
      return origin.load(key);
    }

    @Override
    public AsyncIterator<String> loadAllKeys() {
      throw new UnsupportedOperationException("the origin has every key");
    }
  }

  private record Items(RLocalCachedMap<String, Object> items) implements Cache {
    @Override
    public void get(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
      var unused = items.getAsync(key).whenComplete(then);
    }

    @Override
    public @Nullable Object hit(String key) {
      return items.getAsync(key).toCompletableFuture().getNow(null);
    }

    @Override
    public void invalidate(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
      var unused = items.fastRemoveAsync(key).whenComplete(then);
    }

    @Override
    public void discard() {
      items.destroy();
    }
  }
}
