package io.corral.cluster.bench.contenders;

import com.alicp.jetcache.CacheBuilder;
import com.alicp.jetcache.CacheLoader;
import com.alicp.jetcache.SimpleCacheManager;
import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.embedded.LinkedHashMapCacheBuilder;
import com.alicp.jetcache.redis.lettuce.JetCacheCodec;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import com.alicp.jetcache.template.CacheBuilderTemplate;
import com.alicp.jetcache.template.NotifyMonitorInstaller;
import com.alicp.jetcache.template.QuickConfig;
import io.corral.cluster.bench.harness.JvmAddresses;
import io.lettuce.core.RedisClient;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * JetCache's two levels on Lettuce, with Kryo, {@code syncLocal} and {@code penetrationProtect}.
 * Its two-level read blocks, even through {@code GET(key).future()}, so each caller is a thread.
 *
 * <p>Its local level is {@code linkedhashmap}, its codec is Kryo 5, and it keeps no statistics.
 */
final class JetCacheClient implements Client {
  /** After its default of a second, a slow reply would count as a miss. */
  private static final long REPLY_MILLIS = 10_000;

  private final SimpleCacheManager caches = new SimpleCacheManager();
  private final Executor threads = Executors.newCachedThreadPool();

  @SuppressWarnings("unchecked")
  JetCacheClient(JvmAddresses place) {
    RedisClient lettuce = RedisClient.create(place.redis());
    // It hits a fifth faster than its Caffeine level, which uses variable expiry.
    CacheBuilder local = LinkedHashMapCacheBuilder.createLinkedHashMapCacheBuilder();
    CacheBuilder remote =
        RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
            .redisClient(lettuce)
            .connection(lettuce.connect(new JetCacheCodec()))
            .pubSubConnection(lettuce.connectPubSub(new JetCacheCodec()))
            .asyncResultTimeoutInMillis(REPLY_MILLIS)
            .broadcastChannel("bench")
            .keyPrefix("bench:")
            .valueEncoder(Kryo5ValueEncoder.INSTANCE)
            .valueDecoder(Kryo5ValueDecoder.INSTANCE);
    CacheBuilderTemplate template =
        new CacheBuilderTemplate(
            true,
            Map.of(CacheConsts.DEFAULT_AREA, local),
            Map.of(CacheConsts.DEFAULT_AREA, remote));
    // Without Spring, nothing else makes syncLocal work.
    template.getCacheMonitorInstallers().add(new NotifyMonitorInstaller(area -> remote));
    caches.setCacheBuilderTemplate(template);
  }

  @Override
  public Cache open(String name, boolean cramped, TimedOrigin origin) {
    CacheLoader<String, Object> loader = key -> ContenderCommands.result(origin.load(key));
    return new Items(
        caches.getOrCreateCache(
            QuickConfig.newBuilder(name + ":")
                .cacheType(CacheType.BOTH)
                .expire(TTL)
                .localLimit(cramped ? origin.shape().cramped() : ROOMY)
                .syncLocal(true)
                .penetrationProtect(true)
                .loader(loader)
                .build()));
  }

  @Override
  public void start(int eventLoop, Runnable caller) {
    threads.execute(caller);
  }

  private record Items(com.alicp.jetcache.Cache<String, Object> items) implements Cache {
    @Override
    public void get(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
      then.accept(items.get(key), null);
    }

    @Override
    public @Nullable Object hit(String key) {
      return items.get(key);
    }

    @Override
    public void invalidate(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
      var unused = items.REMOVE(key).future().whenComplete(then);
    }

    @Override
    public void discard() {
      items.unwrap(LinkedHashMap.class).clear();
    }
  }
}
