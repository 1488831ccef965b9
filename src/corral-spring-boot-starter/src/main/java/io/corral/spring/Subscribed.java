package io.corral.spring;

import io.micrometer.observation.Observation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** One subscription to the publisher of an annotated method. */
record Subscribed(Intercepted call, ReactiveAdapter adapter, Setting setting, ContextView context) {
  /** Micrometer's key in a subscriber's context. */
  static final String OBSERVATION = "micrometer.observation";

  /**
   * The one value, or a list of all. A subscriber that leaves ends a read's load, which others then
   * take over. A write goes on, since its eviction must follow it.
   */
  Mono<Object> value() {
    Sinks.Empty<Void> left = Sinks.empty();
    CachedCall.Body body =
        own -> {
          Flux<Object> items = itemsOf(own);
          Mono<Object> value =
              adapter.isMultiValue()
                  ? items.collectList().cast(Object.class)
                  : items.singleOrEmpty();
          return value.timeout(left.asMono()).toFuture();
        };
    return Mono.fromFuture(new CachedCall(call, setting, body).run(), /* suppressCancel= */ true)
        .doOnCancel(
            () -> {
              if (call.onlyReads()) {
                left.tryEmitEmpty();
              }
            });
  }

  /** Items that no cache is to hold pass as they come, and the evictions follow the last. */
  Flux<Object> items() {
    if (call.mayStore()) {
      return value().flatMapIterable(all -> (List<?>) all);
    }
    CompletableFuture<Flux<Object>> begun = new CompletableFuture<>();
    CompletableFuture<@Nullable Object> ended = new CompletableFuture<>();
    CachedCall.Body body =
        own -> {
          begun.complete(itemsOf(own));
          return ended;
        };
    CompletableFuture<?> finished =
        new CachedCall(call, setting, body)
            .run()
            .whenComplete((none, failure) -> begun.complete(Flux.empty()));
    return Mono.fromFuture(begun, /* suppressCancel= */ true)
        .flatMapMany(items -> items)
        .doOnError(ended::completeExceptionally)
        .onErrorComplete()
        .doOnTerminate(() -> ended.complete(null))
        .doOnCancel(() -> ended.complete(null))
        .concatWith(Mono.fromFuture(finished, /* suppressCancel= */ true).then(Mono.empty()));
  }

  private Flux<Object> itemsOf(Scope own) throws Throwable {
    Observation load = call.manager().spans().current();
    Context inner = Context.of(context).put(Scope.class, own);
    return Flux.from(adapter.toPublisher(call.proceed()))
        .contextWrite(load == null ? inner : inner.put(OBSERVATION, load));
  }
}
