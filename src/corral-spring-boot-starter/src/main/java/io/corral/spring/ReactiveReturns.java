package io.corral.spring;

import io.micrometer.observation.Observation;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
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
    call.fixEarlyKeys();
    Scope assembledIn = Scope.current();
    Function<ContextView, Subscribed> subscriptions =
        context ->
            new Subscribed(
                call.forAnotherRun(),
                adapter,
                settingOf(call.manager(), context, assembledIn),
                context);
    if (!adapter.isMultiValue()) {
      return adapter.fromPublisher(Mono.deferContextual(subscriptions.andThen(Subscribed::value)));
    }
    return adapter.fromPublisher(Flux.deferContextual(subscriptions.andThen(Subscribed::items)));
  }

  /** That of a subscriber. */
  static CallSetting settingOf(
      CorralCacheManager manager, ContextView context, @Nullable Scope assembledIn) {
    CallSetting ofThread = manager.asyncSetting();
    Transaction reactive = ReactiveTransactions.current(context);
    return new CallSetting(
        ofThread.steps(),
        context
            .<Scope>getOrEmpty(Scope.class)
            .orElse(assembledIn != null ? assembledIn : ofThread.outer()),
        reactive != null ? reactive : ofThread.transaction(),
        context.<Observation>getOrEmpty(Subscribed.OBSERVATION).orElse(ofThread.observation()));
  }
}
