package io.corral.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.micrometer.observation.Observation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** One subscription to the publisher of an annotated method. */
record Subscribed(
    Intercepted call, ReactiveAdapter adapter, CallSetting setting, ContextView context) {
  /** Micrometer's key in a subscriber's context. */
  static final String OBSERVATION = "micrometer.observation";

  /**
   * The one value, or a list of all. If the subscriber leaves, the method goes on, since others may
   * wait for its value and an eviction must follow its write. Only a read of many items is ended,
   * as they may be endless.
   */
  Mono<Object> value() {
    CompletableFuture<Boolean> left = new CompletableFuture<>();
    CachedCall.Body body =
        own ->
            adapter.isMultiValue()
                ? itemsOf(own)
                    .collectList()
                    .cast(Object.class)
                    .timeout(Mono.fromFuture(left, /* suppressCancel= */ true))
                    .toFuture()
                : itemsOf(own).singleOrEmpty().toFuture();
    CompletableFuture<@Nullable Object> value =
        new CachedCall(call, setting, body)
            .run()
            // Reactor would log a failure that finds no subscriber.
            .exceptionallyCompose(
                failure -> left.isDone() ? completedFuture(null) : StepResult.failed(failure));
    return Mono.fromFuture(value, /* suppressCancel= */ true)
        .doOnCancel(
            () -> {
              if (call.onlyReads()) {
                left.complete(true);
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
    AtomicBoolean writing = new AtomicBoolean();
    return Mono.fromFuture(begun, /* suppressCancel= */ true)
        .doOnNext(items -> writing.set(!call.onlyReads()))
        .flatMapMany(items -> writing.get() ? toTheLast(items, ended) : items)
        .doOnError(ended::completeExceptionally)
        .onErrorComplete()
        .doOnTerminate(() -> ended.complete(null))
        .doOnCancel(
            () -> {
              if (!writing.get()) {
                ended.complete(null);
              }
            })
        .concatWith(Mono.fromFuture(finished, /* suppressCancel= */ true).then(Mono.empty()));
  }

  /** A second subscriber stays, since only the last item shows that the write has been made. */
  private static Flux<Object> toTheLast(
      Flux<Object> items, CompletableFuture<@Nullable Object> ended) {
    Flux<Object> shared = items.publish().autoConnect(2);
    shared.subscribe(item -> {}, ended::completeExceptionally, () -> ended.complete(null));
    return shared;
  }

  private Flux<Object> itemsOf(Scope own) throws Throwable {
    Observation load = call.manager().spans().current();
    Context inner = Context.of(context).put(Scope.class, own);
    return Flux.from(adapter.toPublisher(call.proceed()))
        .contextWrite(load == null ? inner : inner.put(OBSERVATION, load));
  }
}
