package io.corral.spring;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.Load;
import io.corral.spi.CallerCache;
import io.corral.spi.CallerCache.Present;
import io.micrometer.observation.Observation;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.expression.ExpressionException;

/**
 * One caller's read of one key. If the node gives it the load, it runs that as one of its steps.
 */
final class CallerRead {
  /**
   * A caller that holds a connection waits no longer for another's load, which may be waiting for a
   * connection.
   */
  private static final long PATIENCE_WITH_A_CONNECTION_SECONDS = 5;

  private final SpringCache cache;
  private final Key key;
  private final ValueForm form;
  private final Predicate<@Nullable Object> mayStore;
  private final CacheErrorHandler errors;
  private final CallSetting setting;
  private final CallerCache<Object> values;
  private final CorralCacheManager manager;

  /** Set by whichever comes first: its turn to load, or an end without that. */
  private final AtomicBoolean decided = new AtomicBoolean();

  /** How its own load has ended, if it had the turn. */
  private final CompletableFuture<StepResult<@Nullable Object>> own = new CompletableFuture<>();

  CallerRead(
      SpringCache cache,
      Key key,
      ValueForm form,
      Predicate<@Nullable Object> mayStore,
      CacheErrorHandler errors,
      CallSetting setting) {
    this.cache = cache;
    this.key = key;
    this.form = form;
    this.mayStore = mayStore;
    this.errors = errors;
    this.setting = setting;
    this.values = cache.valuesOf(form, key);
    this.manager = cache.manager();
  }

  CallerRead(Intercepted call, CallSetting setting, AnnotationCall operation, SpringCache cache) {
    this(
        cache,
        operation.key(null),
        call.returns().form(),
        value -> operation.mayStore(call.returns().resultOf(value)),
        call.errors().getErrorHandler(),
        setting);
  }

  /** With what finds the value behind this cache, in the scope that it is given. */
  CompletableFuture<@Nullable Object> run(
      @Nullable Scope outer,
      Function<@Nullable Scope, CompletableFuture<@Nullable Object>> behind) {
    if (outer != null && outer.isLoading(cache, key.text())) {
      return behind.apply(outer);
    }
    Scope.onRead(outer);
    Transaction transaction = setting.transaction();
    Invalidation pending = transaction == null ? null : transaction.pending();
    Present<Object> hit =
        pending != null ? null : Scope.within(outer, () -> values.getLocal(key.text()));
    if (hit != null) {
      return completedFuture(form.fromStored(hit.value()));
    }
    Visibility sees = manager.transactions().visibility(setting);
    return sees.mayBeUncommitted()
        ? lookOnly(outer, pending == null ? new Invalidation() : pending, behind)
        : new Miss(outer, behind).run(sees);
  }

  /** What this caller would load is for nobody else. */
  private CompletableFuture<@Nullable Object> lookOnly(
      @Nullable Scope outer,
      Invalidation pending,
      Function<@Nullable Scope, CompletableFuture<@Nullable Object>> behind) {
    Future<@Nullable Present<Object>> look =
        ask(outer, () -> values.getIfPresent(key.text(), pending));
    // After a wait, the method would run on another thread, outside the transaction.
    if (!look.isComplete() && !setting.blocks()) {
      return behind.apply(outer);
    }
    return setting
        .after(look.otherwiseEmpty())
        .thenCompose(
            found ->
                found == null
                    ? behind.apply(outer)
                    : completedFuture(form.fromStored(found.value())));
  }

  private <T extends @Nullable Object> Future<T> ask(
      @Nullable Scope outer, Supplier<Future<T>> call) {
    return Scope.within(outer, () -> manager.node().toBlockOn(call));
  }

  private final class Miss {
    final @Nullable Scope outer;
    final Function<@Nullable Scope, CompletableFuture<@Nullable Object>> behind;
    final Observation span = manager.spans().begin("get", cache, setting.observation());

    Miss(
        @Nullable Scope outer,
        Function<@Nullable Scope, CompletableFuture<@Nullable Object>> behind) {
      this.outer = outer;
      this.behind = behind;
    }

    CompletableFuture<@Nullable Object> run(Visibility sees) {
      Future<@Nullable Object> got =
          ask(outer, () -> values.get(key.text(), sees.asOf(), this::onTurn));
      Future<@Nullable Object> waited =
          Transactions.holdsAConnection(setting)
              ? got.timeout(PATIENCE_WITH_A_CONNECTION_SECONDS, SECONDS)
              : got;
      return StepResult.of(setting.after(waited))
          .thenCompose(
              ended ->
                  decided.compareAndSet(false, true)
                      ? withoutTurn(ended)
                      : StepResult.of(setting.after(got)).thenCompose(this::afterTurn))
          .whenComplete((value, failure) -> span.stop());
    }

    /** On an event loop. */
    Future<@Nullable Object> onTurn(String text, Load load) {
      Promise<@Nullable Object> loaded = Promise.promise();
      Executor entry = manager.node().currentLoad();
      setting
          .steps()
          .execute(() -> load(new Scope.RunningLoad(cache, key.text(), load, entry), loaded));
      return loaded.future();
    }

    void load(Scope.RunningLoad loading, Promise<@Nullable Object> loaded) {
      if (!decided.compareAndSet(false, true)) {
        decline(loading.load(), loaded);
        return;
      }
      Scope scope = new Scope(outer, loading);
      Observation step = manager.spans().begin("load", cache, span);
      CompletableFuture<@Nullable Object> found =
          completedFuture(scope).thenCompose(inner -> step.scoped(() -> behind.apply(inner)));
      var unused =
          StepResult.of(found)
              .thenAccept(
                  outcome -> {
                    scope.end();
                    own.complete(outcome);
                    hand(outcome, scope, loading.load(), loaded);
                    step.stop();
                  });
    }

    /** The method runs once a call, and its value would be older than this load's stamp. */
    void decline(Load load, Promise<@Nullable Object> loaded) {
      Throwable failure = own.isDone() ? own.join().failure() : null;
      if (failure != null) {
        loaded.fail(failure);
      } else {
        load.noStore();
        loaded.complete();
      }
    }

    /** The value is encoded here, before the caller can change it. */
    void hand(
        StepResult<@Nullable Object> outcome,
        Scope scope,
        Load load,
        Promise<@Nullable Object> loaded) {
      Object stored = null;
      try {
        Object value = outcome.get();
        if (!scope.hasRolledBack() && mayStore.test(value) && form.isStorable(value)) {
          stored = form.toStored(value);
        } else {
          load.noStore();
        }
      } catch (Throwable failure) {
        loaded.fail(failure);
        return;
      }
      loaded.complete(stored);
    }

    CompletableFuture<@Nullable Object> withoutTurn(StepResult<@Nullable Object> ended) {
      if (ended.failure() == null) {
        return completedFuture(form.fromStored(ended.value()));
      }
      // Any other failure is the end of its patience, or a cycle between two callers' loads.
      if (ended.failure() instanceof CorralException refusal
          && refusal.code() != ErrorCode.LOAD_FAILED) {
        errors.handleCacheGetError(refusal, cache, key.given());
      }
      return behind.apply(outer);
    }

    /** The caller gets its own object or exception, unless a stale window has an answer. */
    CompletableFuture<@Nullable Object> afterTurn(StepResult<@Nullable Object> ended) {
      return own.thenCompose(
          outcome -> {
            if (outcome.failure() != null && ended.failure() == null) {
              return completedFuture(form.fromStored(ended.value()));
            }
            if (outcome.failure() == null
                && ended.failure() instanceof CorralException refusal
                && refusal.code() == ErrorCode.LOAD_FAILED) {
              onRefused(refusal, outcome.value());
            }
            return outcome.toFuture();
          });
    }

    /** A lazy part or a wrong expression is the application's mistake, and a type is not. */
    void onRefused(CorralException refusal, @Nullable Object value) {
      if (refusal.getCause() instanceof NotLoadedException
          || refusal.getCause() instanceof ExpressionException) {
        errors.handleCachePutError(refusal, cache, key.given(), value);
      } else {
        cache.warnOfRefusal(form, requireNonNullElse(refusal.getCause(), refusal));
      }
    }
  }
}
