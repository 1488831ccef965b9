package io.corral.spring;

import static io.vertx.core.Future.failedFuture;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.spi.CallerCache;
import io.corral.spi.LogPosition;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.util.ReflectionUtils;

/** The evictions and puts of one call, or of one transaction. */
final class Changes {
  /** Beyond so many, a batch job's puts are evictions, and then its evictions clear the caches. */
  private static final int MOST_PUTS = 100;

  private static final int MOST_KEYS = 10_000;
  private static final int MOST_TAGS = 10_000;

  /**
   * A value to store.
   *
   * @param asOf from before its method began
   * @param content what the value held when its method returned, if it then had to wait
   */
  record PendingPut(
      ValueForm form,
      @Nullable Object value,
      List<String> tags,
      LogPosition asOf,
      @Nullable Object content) {}

  /** With no key for the whole cache. */
  private record KeyInCache(SpringCache cache, @Nullable Key key) {}

  private final Map<KeyInCache, @Nullable PendingPut> changes = new LinkedHashMap<>(2);
  private final Set<SpringCache> caches = new LinkedHashSet<>(2);
  private final Set<String> tags = new LinkedHashSet<>(0);
  private @Nullable CorralCacheManager manager;

  void evictTag(CorralCacheManager its, String tag) {
    manager = its;
    tags.add(tag);
  }

  void evict(SpringCache cache, @Nullable Key key) {
    add(new KeyInCache(cache, key), null);
  }

  void put(SpringCache cache, Key key, PendingPut put) {
    add(new KeyInCache(cache, key), put);
  }

  /** Refuses too many tags now, while the transaction can still be rolled back. */
  void addAll(Changes later) {
    if (tags.size() + later.tags.stream().filter(tag -> !tags.contains(tag)).count() > MOST_TAGS) {
      throw new IllegalStateException(
          "a transaction may evict at most " + MOST_TAGS + " tags; clear the caches instead");
    }
    later.changes.forEach(this::add);
    later.tags.forEach(tag -> evictTag(requireNonNull(later.manager), tag));
  }

  /**
   * They are to wait for a commit. A value that is changed meanwhile may not be what was written.
   */
  void noteContents() {
    changes.replaceAll(
        (place, put) -> {
          Object content =
              put == null ? null : ifStorable(place, put, key -> contentOf(place, key, put));
          return put == null || content == null
              ? null
              : new PendingPut(put.form, put.value, put.tags, put.asOf, content);
        });
  }

  /** The origin may not have the values after all. */
  void forgetValues() {
    changes.replaceAll((place, put) -> null);
  }

  boolean takesPuts() {
    return changes.size() < MOST_PUTS;
  }

  boolean isEmpty() {
    return changes.isEmpty() && tags.isEmpty();
  }

  /** At least what they will invalidate, in no more items than this or one for each cache. */
  Invalidation summary(int mostKeys) {
    return withTags(invalidationOf(changes.size() <= mostKeys ? changes.keySet() : wholeCaches()));
  }

  /** Leaves them to the transaction, if there is one. */
  CompletableFuture<?> apply(CallSetting setting, AbstractCacheInvoker errors) {
    Transaction transaction = setting.transaction();
    return transaction != null && transaction.defer(this, errors)
        ? completedFuture(null)
        : applyNow(setting, errors);
  }

  CompletableFuture<?> applyNow(CallSetting setting, AbstractCacheInvoker errors) {
    return isEmpty()
        ? completedFuture(null)
        : setting.after(send()).thenAccept(failures -> failures.report(errors.getErrorHandler()));
  }

  /** Ends once every change is confirmed or has failed, and never fails itself. */
  Future<FailureHandler> send() {
    Map<KeyInCache, Future<Void>> sent = new LinkedHashMap<>();
    List<KeyInCache> evictions = new ArrayList<>();
    changes.forEach(
        (place, put) -> {
          Future<Void> stored =
              put == null ? null : ifStorable(place, put, key -> store(place, key, put));
          if (stored != null) {
            sent.put(place, stored);
          } else {
            evictions.add(place);
          }
        });
    Future<Void> evicted =
        evictions.isEmpty() && tags.isEmpty()
            ? Future.succeededFuture()
            : requireNonNull(manager).invalidate(withTags(invalidationOf(evictions)));
    evictions.forEach(place -> sent.put(place, evicted));
    return Future.join(evicted, Future.join(List.copyOf(sent.values())))
        .transform(
            ended ->
                Future.succeededFuture(
                    errors -> {
                      report(sent, errors);
                      if (evicted.failed() && !tags.isEmpty()) {
                        ReflectionUtils.rethrowRuntimeException(evicted.cause());
                      }
                    }));
  }

  /** What went wrong. */
  interface FailureHandler {
    /** By default, the handler throws the first. */
    void report(CacheErrorHandler errors);
  }

  private void add(KeyInCache place, @Nullable PendingPut put) {
    if (changes.size() >= MOST_KEYS) {
      changes.clear();
      wholeCaches().forEach(whole -> changes.put(whole, null));
    }
    manager = place.cache.manager();
    caches.add(place.cache);
    changes.put(place, takesPuts() ? put : null);
  }

  private List<KeyInCache> wholeCaches() {
    return caches.stream().map(cache -> new KeyInCache(cache, null)).toList();
  }

  /** Null if it is to be evicted instead. The origin has the value, so that is no failure. */
  private static <T> @Nullable T ifStorable(
      KeyInCache place, PendingPut put, Function<Key, @Nullable T> use) {
    try {
      return place.key != null && put.form.isStorable(put.value) ? use.apply(place.key) : null;
    } catch (RuntimeException refusal) {
      place.cache.warnOfRefusal(put.form, refusal);
      return null;
    }
  }

  private static Object contentOf(KeyInCache place, Key key, PendingPut put) {
    Object stored = put.form.toStored(put.value);
    return stored == null ? List.of() : place.cache.valuesOf(put.form, key).contentOf(stored);
  }

  private static @Nullable Future<Void> store(KeyInCache place, Key key, PendingPut put) {
    if (put.content != null && !put.content.equals(contentOf(place, key, put))) {
      return null;
    }
    CorralCacheManager manager = place.cache.manager();
    // Only a load notes its reads of those caches, and a put's value may be made from them.
    if (manager.node().hasTypedCaches()) {
      return null;
    }
    CallerCache<Object> values = place.cache.valuesOf(put.form, key);
    return manager
        .node()
        .toBlockOn(() -> values.put(key.text(), put.form.toStored(put.value), put.tags, put.asOf))
        .recover(
            failure ->
                failure instanceof CorralException coded && coded.code() == ErrorCode.UNCONFIRMED
                    ? failedFuture(failure)
                    : manager.invalidate(invalidationOf(List.of(place))));
  }

  private Invalidation withTags(Invalidation invalidation) {
    tags.forEach(invalidation::tag);
    return invalidation;
  }

  private static Invalidation invalidationOf(Iterable<KeyInCache> places) {
    Invalidation invalidation = new Invalidation();
    for (KeyInCache place : places) {
      if (place.key == null) {
        invalidation.cache(place.cache.nameInCorral());
      } else {
        invalidation.key(place.cache.nameInCorral(), place.key.text());
      }
    }
    return invalidation;
  }

  private void report(Map<KeyInCache, Future<Void>> sent, CacheErrorHandler errors) {
    sent.forEach(
        (place, result) -> {
          if (result.succeeded()) {
            return;
          }
          RuntimeException failure =
              result.cause() instanceof RuntimeException unchecked
                  ? unchecked
                  : new IllegalStateException(result.cause());
          PendingPut put = changes.get(place);
          if (place.key == null) {
            errors.handleCacheClearError(failure, place.cache);
          } else if (put == null) {
            errors.handleCacheEvictError(failure, place.cache, place.key.given());
          } else {
            errors.handleCachePutError(failure, place.cache, place.key.given(), put.value);
          }
        });
  }
}
