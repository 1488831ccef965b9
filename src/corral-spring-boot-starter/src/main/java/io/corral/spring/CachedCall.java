package io.corral.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.corral.spi.LogPosition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call of an annotated method, in Spring's order: the early evictions, the reads with the
 * method behind them, and then the puts and the other evictions.
 */
final class CachedCall {
  /** Runs the method itself, within the scope that it is given. */
  interface Body {
    CompletableFuture<@Nullable Object> call(Scope own) throws Throwable;
  }

  private final Intercepted call;
  private final CallSetting setting;
  private final Body body;
  private final Transactions transactions;

  /** Set once the method has been called. */
  private volatile @Nullable Scope scope;

  private @Nullable LogPosition before;
  private long commitsBefore;
  private int suspensionsBefore;

  CachedCall(Intercepted call, CallSetting setting, Body body) {
    this.call = call;
    this.setting = setting;
    this.body = body;
    this.transactions = call.manager().transactions();
  }

  CompletableFuture<@Nullable Object> run() {
    return completedFuture(null)
        .thenCompose(begun -> evictBefore())
        .thenCompose(evicted -> StepResult.of(value()))
        .thenCompose(this::finish);
  }

  private CompletableFuture<?> evictBefore() {
    Changes changes = new Changes();
    for (AnnotationCall operation : call.operations()) {
      if (operation.evictsBefore() && operation.applies(null)) {
        operation.evict(changes, null);
      }
    }
    return changes.isEmpty() ? completedFuture(null) : evictNowAndAtTheEnd(changes);
  }

  private CompletableFuture<@Nullable Object> value() {
    List<CallerRead> reads = new ArrayList<>(1);
    for (AnnotationCall operation : call.operations()) {
      if (operation.isRead() && operation.applies(null)) {
        operation
            .caches()
            .forEach(cache -> reads.add(new CallerRead(call, setting, operation, cache)));
      }
    }
    if (!call.onlyReads()) {
      before = transactions.positionBeforeWriting(setting, call.manager().node());
      commitsBefore = transactions.commits();
      suspensionsBefore = suspensions();
    }
    return read(reads, setting.outer())
        .thenCompose(
            value ->
                scope == null && call.operations().stream().anyMatch(AnnotationCall::mayPut)
                    ? invoke(setting.outer())
                    : completedFuture(value));
  }

  /** Each cache's load reads the next cache, and the last one's calls the method. */
  private CompletableFuture<@Nullable Object> read(List<CallerRead> reads, @Nullable Scope outer) {
    return reads.isEmpty()
        ? invoke(outer)
        : reads.get(0).run(outer, inner -> read(reads.subList(1, reads.size()), inner));
  }

  private CompletableFuture<@Nullable Object> invoke(@Nullable Scope outer) {
    Scope own = new Scope(outer, null);
    scope = own;
    long rollbacksBefore = transactions.rollbacksOutsideScopes();
    CompletableFuture<@Nullable Object> value =
        Scope.within(
            own,
            () -> {
              try {
                return body.call(own);
              } catch (Throwable failure) {
                return StepResult.failed(failure);
              }
            });
    if (setting.blocks()) {
      return value;
    }
    return value.thenApply(
        found -> {
          if (transactions.rollbacksOutsideScopes() != rollbacksBefore) {
            own.onRollback();
          }
          return found;
        });
  }

  private CompletableFuture<@Nullable Object> finish(StepResult<@Nullable Object> outcome) {
    if (before == null) {
      return outcome.toFuture();
    }
    Changes changes = new Changes();
    Throwable failure = outcome.failure();
    for (AnnotationCall operation : call.operations()) {
      if (operation.evictsBefore()) {
        evictAgain(changes, operation);
      } else if (failure == null) {
        write(changes, operation, outcome.value(), before);
      } else if (!operation.isRead() && scope != null && mayHaveCommitted()) {
        evictIfAble(changes, operation, null);
      }
    }
    return StepResult.of(apply(changes))
        .thenCompose(
            applied ->
                failure == null && applied.failure() != null
                    ? StepResult.failed(applied.failure())
                    : outcome.toFuture());
  }

  /** What the method has written outside its caller's transaction is there already. */
  private CompletableFuture<?> apply(Changes changes) {
    Transaction transaction = setting.transaction();
    boolean mayHaveLeftIt =
        transaction != null
            && (suspensions() != suspensionsBefore || setting.blocks() == transaction.isReactive());
    return mayHaveLeftIt ? evictNowAndAtTheEnd(changes) : changes.apply(setting, call.errors());
  }

  /**
   * A call that does not block would go on from a wait on another thread, outside this thread's
   * transaction. So it leaves the waiting to the end of that.
   */
  private CompletableFuture<?> evictNowAndAtTheEnd(Changes changes) {
    changes.forgetValues();
    Transaction transaction = setting.transaction();
    boolean deferred = transaction != null && transaction.defer(changes, call.errors());
    CompletableFuture<?> evicted = changes.applyNow(setting, call.errors());
    return deferred && !setting.blocks() && transactions.current() == transaction
        ? completedFuture(null)
        : evicted;
  }

  private int suspensions() {
    Transaction transaction = setting.transaction();
    return transaction == null ? 0 : transaction.suspensions();
  }

  /** A checked exception does not roll back, and a commit that fails may have succeeded. */
  private boolean mayHaveCommitted() {
    return setting.transaction() != null || transactions.commits() != commitsBefore;
  }

  /**
   * Another caller may have loaded the old value while the method ran. A method that fills the same
   * cache has asked for its value to stay.
   */
  private void evictAgain(Changes changes, AnnotationCall early) {
    boolean refilled =
        call.operations().stream()
            .filter(other -> other.isRead() || other.isPut())
            .anyMatch(other -> !Collections.disjoint(other.caches(), early.caches()));
    if (!refilled && early.applies(null)) {
      early.evict(changes, null);
    }
  }

  private void write(
      Changes changes, AnnotationCall operation, @Nullable Object value, LogPosition asOf) {
    Object result = call.returns().resultOf(value);
    Scope own = scope;
    if (operation.evictsAfter() && operation.applies(value)) {
      operation.evict(changes, value);
    } else if (operation.isPut() && own != null && operation.applies(result)) {
      if (operation.mayStore(result)
          && !own.hasRolledBack()
          && !own.hasRead()
          && !own.mayShowUnwritten()
          && transactions.mayStoreAPut(setting)) {
        Changes.PendingPut put =
            new Changes.PendingPut(call.returns().form(), value, own.tags(), asOf, null);
        operation.caches().forEach(cache -> changes.put(cache, operation.key(result), put));
      } else {
        evictIfAble(changes, operation, result);
      }
    }
  }

  private static void evictIfAble(
      Changes changes, AnnotationCall operation, @Nullable Object result) {
    try {
      if (operation.applies(result)) {
        operation.evict(changes, result);
      }
    } catch (RuntimeException needsTheResult) {
      // Spring evaluates nothing here, so the application's expressions need not allow for it.
    }
  }
}
