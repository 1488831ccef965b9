package io.corral.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/** Finds the transaction in a subscriber's context, and applies its changes after its commit. */
final class ReactiveTransactions {
  private ReactiveTransactions() {}

  static @Nullable Transaction current(ContextView context) {
    if (!context.hasKey(TransactionContext.class)) {
      return null;
    }
    var manager = new TransactionSynchronizationManager(context.get(TransactionContext.class));
    if (!manager.isActualTransactionActive() || !manager.isSynchronizationActive()) {
      return null;
    }
    for (TransactionSynchronization known : manager.getSynchronizations()) {
      if (known instanceof Hook hook) {
        return hook.transaction;
      }
    }
    Transaction transaction = new Transaction(null, /* readOnly= */ false, /* reactive= */ true);
    manager.registerSynchronization(new Hook(transaction));
    return transaction;
  }

  private record Hook(Transaction transaction) implements TransactionSynchronization {
    @Override
    public Mono<Void> suspend() {
      return Mono.fromRunnable(transaction::onSuspended);
    }

    @Override
    public Mono<Void> afterCommit() {
      return apply(/* committed= */ true);
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
      return apply(status == STATUS_COMMITTED);
    }

    private Mono<Void> apply(boolean committed) {
      return Mono.fromCompletionStage(() -> transaction.end(committed).toCompletionStage())
          .publishOn(Schedulers.parallel())
          .doOnNext(Runnable::run)
          .then();
    }
  }
}
