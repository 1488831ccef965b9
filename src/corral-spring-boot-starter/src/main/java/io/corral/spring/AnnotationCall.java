package io.corral.spring;

import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheableOperation;

/** One annotation, in one call of its method. */
final class AnnotationCall {
  /** Spring's evaluation of it. Each takes {@code #result}, which is null before there is one. */
  interface Expressions {
    Collection<SpringCache> caches();

    /** Only the first evaluation counts. */
    boolean condition(@Nullable Object result);

    boolean unless(@Nullable Object result);

    @Nullable Object key(@Nullable Object result);

    /** The same, with nothing evaluated yet. */
    Expressions fresh();
  }

  private final CacheOperation declared;
  private final Expressions expressions;
  private @Nullable Key key;

  AnnotationCall(CacheOperation declared, Expressions expressions) {
    this.declared = declared;
    this.expressions = expressions;
  }

  boolean isRead() {
    return declared instanceof CacheableOperation;
  }

  boolean isPut() {
    return declared instanceof CachePutOperation;
  }

  boolean evictsBefore() {
    return declared instanceof CacheEvictOperation evict && evict.isBeforeInvocation();
  }

  boolean evictsAfter() {
    return declared instanceof CacheEvictOperation evict && !evict.isBeforeInvocation();
  }

  Collection<SpringCache> caches() {
    return expressions.caches();
  }

  boolean applies(@Nullable Object result) {
    return expressions.condition(result);
  }

  /** Whether the method must run despite a hit. A condition on its result may yet hold. */
  boolean mayPut() {
    return isPut() && (declared.getCondition().contains("#result") || applies(null));
  }

  boolean mayStore(@Nullable Object result) {
    return !expressions.unless(result);
  }

  /** Worked out once. */
  Key key(@Nullable Object result) {
    if (key == null) {
      Object generated = expressions.key(result);
      if (generated == null) {
        throw new IllegalArgumentException(
            "Null key returned for cache operation [%s]. If it names a parameter, compile with -parameters"
                .formatted(declared));
      }
      key = Key.of(generated);
    }
    return key;
  }

  /** Works its condition and key out now, if they are due before the method. */
  void fixEarlyKey() {
    if (isEarly() && applies(null) && !evictsAll()) {
      key(null);
    }
  }

  /** For one more run of the method, whose result may give another key or condition. */
  AnnotationCall forAnotherRun() {
    return isEarly() ? this : new AnnotationCall(declared, expressions.fresh());
  }

  /** Adds the eviction of its key, or of all entries. */
  void evict(Changes changes, @Nullable Object result) {
    caches().forEach(cache -> changes.evict(cache, evictsAll() ? null : key(result)));
  }

  private boolean isEarly() {
    return isRead() || evictsBefore();
  }

  private boolean evictsAll() {
    return declared instanceof CacheEvictOperation evict && evict.isCacheWide();
  }
}
