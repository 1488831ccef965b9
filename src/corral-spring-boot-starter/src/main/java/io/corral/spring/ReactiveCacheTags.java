package io.corral.spring;

import reactor.core.publisher.Mono;

/**
 * {@link CacheTags} for code on Reactor, whose method and transaction go with the subscriber and
 * not with a thread. Nothing happens until a result is subscribed to, and nothing blocks.
 */
public final class ReactiveCacheTags {
  private ReactiveCacheTags() {}

  /**
   * Tags the value of the {@code @Cacheable} or {@code @CachePut} method whose publisher this is a
   * part of. Anywhere else, it does nothing.
   */
  public static Mono<Void> add(String tag) {
    return Mono.deferContextual(
        context -> {
          context.<Scope>getOrEmpty(Scope.class).ifPresent(scope -> scope.tag(tag));
          return Mono.empty();
        });
  }

  /**
   * Evicts every value that has the tag, and completes once no instance can return one. In a
   * transaction it completes at once, and the eviction follows the commit.
   */
  public static Mono<Void> evict(CorralCacheManager caches, String tag) {
    return Mono.deferContextual(
        context ->
            Mono.fromFuture(
                    caches.evictTag(tag, ReactiveReturns.settingOf(caches, context, null)),
                    /* suppressCancel= */ true)
                .then());
  }
}
