package io.corral.spring;

import static io.vertx.core.Future.failedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.corral.Corral;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.spi.RunningNode;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Corral's caches, as Spring sees them. Each is declared when it is configured or first used. */
public final class CorralCacheManager implements CacheManager, DisposableBean {
  private static final int MOST_THREADS = 256;
  private static final int ATTEMPTS_WITHOUT_ROOM = 20;
  private static final long BETWEEN_ATTEMPTS_MILLIS = 100;

  private final Corral corral;
  private final RunningNode node;
  private final CorralProperties properties;
  private final Transactions transactions;
  private final Spans spans;
  private final Map<String, SpringCache> caches = new ConcurrentHashMap<>();

  /** For methods that return a future or a publisher. Their code may block all the same. */
  private final ThreadPoolExecutor threads;

  CorralCacheManager(
      Corral corral, CorralProperties properties, Transactions transactions, Spans spans) {
    this.corral = corral;
    this.node = RunningNode.of(corral);
    this.properties = properties;
    this.transactions = transactions;
    this.spans = spans;
    this.threads = newThreads();
    transactions.follow(node);
    properties.cacheNames().forEach(this::getCache);
  }

  private static ThreadPoolExecutor newThreads() {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    CustomizableThreadFactory named = new CustomizableThreadFactory("corral-spring-");
    named.setDaemon(true);
    return new ThreadPoolExecutor(
        0,
        MOST_THREADS,
        1,
        MINUTES,
        new SynchronousQueue<>(),
        task -> {
          Thread thread = named.newThread(task);
          thread.setContextClassLoader(application);
          return thread;
        },
        (task, full) -> ForkJoinPool.commonPool().execute(task));
  }

  @Override
  public Cache getCache(String name) {
    SpringCache known = caches.get(name);
    return known != null ? known : caches.computeIfAbsent(name, this::declare);
  }

  @Override
  public Collection<String> getCacheNames() {
    return List.copyOf(caches.keySet());
  }

  /**
   * Evicts every value that has the {@linkplain CacheTags tag}, as {@code @CacheEvict} does a key:
   * in a transaction, after the commit. It blocks, and sees only its thread's transaction, so
   * reactive code calls {@link ReactiveCacheTags#evict} instead.
   */
  public void evictTag(String tag) {
    blocking(setting -> evictTag(tag, setting));
  }

  CompletableFuture<?> evictTag(String tag, CallSetting setting) {
    Changes changes = new Changes();
    changes.evictTag(this, new Invalidation().tag(tag).getTags().get(0));
    return changes.apply(setting, SpringCache.THROWING);
  }

  @Override
  public void destroy() {
    threads.shutdown();
  }

  Corral corral() {
    return corral;
  }

  RunningNode node() {
    return node;
  }

  Transactions transactions() {
    return transactions;
  }

  Spans spans() {
    return spans;
  }

  /** That of the calling thread. */
  CallSetting settingOf(Executor steps) {
    return new CallSetting(steps, Scope.current(), transactions.current(), spans.current());
  }

  <T extends @Nullable Object> T blocking(Function<CallSetting, CompletableFuture<T>> call) {
    CallingThread thread = new CallingThread();
    return thread.await(call.apply(settingOf(thread))).getUnchecked();
  }

  CallSetting asyncSetting() {
    return settingOf(threads);
  }

  /** One that finds no room has done nothing, and the caller of an annotation cannot repeat it. */
  Future<Void> invalidate(Invalidation invalidation) {
    return node.toBlockOn(() -> invalidate(invalidation, ATTEMPTS_WITHOUT_ROOM));
  }

  private Future<Void> invalidate(Invalidation invalidation, int attempts) {
    return corral
        .invalidate(invalidation)
        .recover(
            failure ->
                attempts > 1
                        && failure instanceof CorralException coded
                        && coded.code() == ErrorCode.OVERLOADED
                    ? node.vertx()
                        .timer(BETWEEN_ATTEMPTS_MILLIS)
                        .compose(later -> invalidate(invalidation, attempts - 1))
                    : failedFuture(failure));
  }

  private SpringCache declare(String name) {
    SpringCache cache = new SpringCache(this, name);
    node.declare(cache.nameInCorral(), properties.optionsOf(name));
    return cache;
  }
}
