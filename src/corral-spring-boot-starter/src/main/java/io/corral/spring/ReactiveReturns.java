package io.corral.spring;

import io.micrometer.observation.Observation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * A method that returns a {@code Mono}, a {@code Flux} or the like. Each subscription is a call.
 */
record ReactiveReturns(ValueForm form, ReactiveAdapter adapter) implements Returns {
  /** Micrometer's key in a subscriber's context. */
  private static final String OBSERVATION = "micrometer.observation";

  /** Null for any other type. */
  static @Nullable Returns of(ResolvableType type) {
    ReactiveAdapter adapter =
        ReactiveAdapterRegistry.getSharedInstance().getAdapter(type.toClass());
    if (adapter == null) {
      return null;
    }
    ResolvableType item = type.getGeneric(0);
    return new ReactiveReturns(
        ValueForm.of(
            adapter.isMultiValue() ? ResolvableType.forClassWithGenerics(List.class, item) : item),
        adapter);
  }

  @Override
  public Object run(Intercepted call) {
    Scope assembledIn = Scope.current();
    Mono<Object> value =
        Mono.deferContextual(
            context -> {
              Setting setting = settingOf(call.manager(), context, assembledIn);
              CachedCall cached =
                  new CachedCall(call, setting, own -> subscribe(call, own, context));
              // An eviction must follow the method even if the subscriber has gone.
              return Mono.fromFuture(cached.run(), /* suppressCancel= */ true);
            });
    return adapter.fromPublisher(
        adapter.isMultiValue() ? value.flatMapIterable(items -> (List<?>) items) : value);
  }

  private static Setting settingOf(
      CorralCacheManager manager, ContextView context, @Nullable Scope assembledIn) {
    Setting ofThread = manager.asyncSetting();
    Transaction reactive = ReactiveTransactions.current(context);
    return new Setting(
        ofThread.steps(),
        context
            .<Scope>getOrEmpty(Scope.class)
            .orElse(assembledIn != null ? assembledIn : ofThread.outer()),
        reactive != null ? reactive : ofThread.transaction(),
        context.<Observation>getOrEmpty(OBSERVATION).orElse(ofThread.observation()));
  }

  private CompletableFuture<@Nullable Object> subscribe(
      Intercepted call, Scope own, ContextView subscriber) throws Throwable {
    Publisher<Object> returned = adapter.toPublisher(call.proceed());
    Mono<Object> value =
        adapter.isMultiValue()
            ? Flux.from(returned).collectList().cast(Object.class)
            : Mono.from(returned);
    Observation load = call.manager().spans().current();
    return value
        .contextWrite(
            context -> {
              var inner = context.putAll(subscriber).put(Scope.class, own);
              return load == null ? inner : inner.put(OBSERVATION, load);
            })
        .toFuture();
  }
}
