package io.corral.spring;

import static org.springframework.transaction.support.TransactionSynchronizationManager.bindResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;
import static org.springframework.transaction.support.TransactionSynchronizationManager.unbindResourceIfPossible;

import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * Applies a blocking transaction's changes after its commit, ahead of the application's own
 * callbacks. A failure is thrown after those, since it would make Spring skip them.
 */
final class CommitHook implements TransactionSynchronization {
  private final Object resourceKey;
  private final Transaction transaction;
  private Runnable report = () -> {};

  CommitHook(Object resourceKey, Transaction transaction) {
    this.resourceKey = resourceKey;
    this.transaction = transaction;
  }

  @Override
  public int getOrder() {
    return Ordered.HIGHEST_PRECEDENCE;
  }

  @Override
  public void suspend() {
    transaction.onSuspended();
    unbindResourceIfPossible(resourceKey);
  }

  @Override
  public void resume() {
    bindResource(resourceKey, transaction);
  }

  @Override
  public void savepointRollback(Object savepoint) {
    transaction.onRollbackToSavepoint();
  }

  @Override
  public void beforeCompletion() {
    registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            report.run();
          }
        });
  }

  @Override
  public void afterCommit() {
    report = apply(/* committed= */ true);
  }

  /** Spring logs what this throws. */
  @Override
  public void afterCompletion(int status) {
    unbindResourceIfPossible(resourceKey);
    apply(status == STATUS_COMMITTED).run();
  }

  /** The node's {@code confirmTimeout} ends the wait. */
  private Runnable apply(boolean committed) {
    return transaction.end(committed).toCompletionStage().toCompletableFuture().join();
  }
}
