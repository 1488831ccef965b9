package io.corral.spring;

import static org.springframework.transaction.support.TransactionSynchronizationManager.bindResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isCurrentTransactionReadOnly;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.corral.spi.LogPosition;
import io.corral.spi.RunningNode;
import java.util.ArrayList;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.AbstractTransactionStatus;

/** Follows the application's transactions, and knows what a caller can see of the database. */
final class Transactions implements BeanPostProcessor, TransactionExecutionListener {
  @SuppressWarnings("ThreadLocalUsage") // An application has one instance, and removes each value.
  private final ThreadLocal<@Nullable LogPosition> requestStart = new ThreadLocal<>();

  /** Set while the request's entities may have a change that one of its commits left out. */
  @SuppressWarnings("ThreadLocalUsage") // As above.
  private final ThreadLocal<@Nullable Boolean> unwritten = new ThreadLocal<>();

  private final LongAdder commits = new LongAdder();
  private final LongAdder rollbacksOutsideScopes = new LongAdder();
  private volatile @Nullable RunningNode node;

  void follow(RunningNode running) {
    node = running;
  }

  /** Boot gives listeners only to the managers that it makes itself. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof ConfigurableTransactionManager manager
        && !manager.getTransactionExecutionListeners().contains(this)) {
      var listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
      listeners.add(this);
      manager.setTransactionExecutionListeners(listeners);
    }
    return bean;
  }

  /** No statement has run yet, so the database has taken no snapshot. */
  @Override
  public void afterBegin(TransactionExecution begun, @Nullable Throwable failure) {
    if (failure == null && begun instanceof TransactionStatus && begun.isNewTransaction()) {
      current(position());
    }
  }

  /** After the flush, Hibernate takes even what it has not written for the row's state. */
  @Override
  public void beforeCommit(TransactionExecution transaction) {
    commits.increment();
    Scope scope = Scope.current();
    boolean inRequest = requestStart.get() != null && !transaction.isReadOnly();
    if ((scope != null || inRequest)
        && transaction instanceof TransactionStatus
        && Jpa.holdsUnwritableChanges()) {
      if (scope != null) {
        scope.onUnwritten();
      }
      if (inRequest) {
        unwritten.set(true);
      }
    }
  }

  @Override
  public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
    Scope scope = Scope.current();
    if (scope != null) {
      scope.onRollback();
    } else if (transaction instanceof AbstractTransactionStatus blocking
        ? blocking.isLocalRollbackOnly()
        : transaction.isRollbackOnly()) {
      rollbacksOutsideScopes.increment();
    }
  }

  /**
   * How many rollbacks were asked for, and so came with no exception, on threads where no method
   * was known to run. Any of them may belong to a method that does not block.
   */
  long rollbacksOutsideScopes() {
    return rollbacksOutsideScopes.sum();
  }

  /** How many commits have been tried, on any thread. */
  long commits() {
    return commits.sum();
  }

  /** That of the calling thread, or null. */
  @Nullable Transaction current() {
    return current(null);
  }

  boolean hasPendingChanges() {
    return isActualTransactionActive()
        && getResource(this) instanceof Transaction known
        && known.pending() != null;
  }

  /**
   * The calling thread begins a request, whose persistence context may outlast its transactions.
   */
  void onRequest() {
    requestStart.set(position());
  }

  void onRequestEnded() {
    requestStart.remove();
    unwritten.remove();
  }

  Visibility visibility(CallSetting setting) {
    Transaction transaction = setting.transaction();
    if (!setting.blocks()) {
      return transaction == null ? Visibility.LATEST : Visibility.PRIVATE;
    }
    if (transaction != null && transaction.mayHaveWritten()) {
      return Visibility.PRIVATE;
    }
    if (Jpa.holdsEntities()) {
      return holdsChanges() ? Visibility.PRIVATE : Visibility.since(oldestStart(transaction));
    }
    return transaction == null ? Visibility.LATEST : Visibility.since(transaction.start());
  }

  /** Not if what a method has just returned may show a change that no commit is going to write. */
  boolean mayStoreAPut(CallSetting setting) {
    Transaction transaction = setting.transaction();
    if (transaction == null) {
      return !setting.blocks() || !holdsChanges();
    }
    return transaction.takesPuts() && (!setting.blocks() || !Jpa.holdsUnwritableChanges());
  }

  /** Whether a caller would keep a connection of the pool while it waits. */
  static boolean holdsAConnection(CallSetting setting) {
    return setting.blocks()
        && (setting.transaction() != null || isSynchronizationActive() || Jpa.holdsAConnection());
  }

  /** What a method returns may show rows that its transaction or request has read before. */
  LogPosition positionBeforeWriting(CallSetting setting, RunningNode running) {
    Transaction transaction = setting.transaction();
    LogPosition start =
        Jpa.holdsEntities()
            ? oldestStart(transaction)
            : transaction == null ? null : transaction.start();
    return start != null ? start : running.position();
  }

  private boolean holdsChanges() {
    return Jpa.holdsChanges() || (unwritten.get() != null && Jpa.holdsEntities());
  }

  private @Nullable LogPosition oldestStart(@Nullable Transaction transaction) {
    LogPosition ofRequest = requestStart.get();
    return ofRequest != null || transaction == null ? ofRequest : transaction.start();
  }

  private @Nullable LogPosition position() {
    RunningNode running = node;
    return running == null ? null : running.position();
  }

  private @Nullable Transaction current(@Nullable LogPosition start) {
    if (!isActualTransactionActive()) {
      return null;
    }
    if (getResource(this) instanceof Transaction known) {
      return known;
    }
    Transaction transaction =
        new Transaction(start, isCurrentTransactionReadOnly(), /* reactive= */ false);
    if (isSynchronizationActive()) {
      bindResource(this, transaction);
      registerSynchronization(new CommitHook(this, transaction));
    } else {
      // Spring is telling of its end.
      transaction.end(/* committed= */ false);
    }
    return transaction;
  }
}
