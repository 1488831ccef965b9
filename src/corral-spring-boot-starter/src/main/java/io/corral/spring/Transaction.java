package io.corral.spring;

import io.corral.Invalidation;
import io.corral.spi.LogPosition;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.AbstractCacheInvoker;

/** The caches' part in one transaction, blocking or reactive. Any thread may call it. */
final class Transaction {
  /** After so many changes, it reads nothing from the caches that they are in. */
  private static final int MOST_KEYS_TOLD_APART = 64;

  private final @Nullable LogPosition start;
  private final boolean readOnly;
  private final boolean reactive;
  private final Changes changes = new Changes();
  private @Nullable AbstractCacheInvoker errors;
  private @Nullable Invalidation pending;
  private int suspensions;
  private boolean ended;

  /** With no {@code start} if nobody saw it begin. */
  Transaction(@Nullable LogPosition start, boolean readOnly, boolean reactive) {
    this.reactive = reactive;
    this.start = start;
    this.readOnly = readOnly;
  }

  @Nullable LogPosition start() {
    return start;
  }

  /** Whether it goes with a subscriber, and not with a thread. */
  boolean isReactive() {
    return reactive;
  }

  /** Whether one more put may be stored after its commit. */
  synchronized boolean takesPuts() {
    return !readOnly && changes.takesPuts();
  }

  synchronized boolean mayHaveWritten() {
    return !readOnly || !changes.isEmpty();
  }

  /** What it will invalidate when it commits, or null. It must read no value that this ends. */
  synchronized @Nullable Invalidation pending() {
    if (pending == null && !ended && !changes.isEmpty()) {
      pending = changes.summary(MOST_KEYS_TOLD_APART);
    }
    return pending;
  }

  /** Returns false if it has ended, so that the changes are due now, and without their values. */
  synchronized boolean defer(Changes more, AbstractCacheInvoker handler) {
    if (ended) {
      more.forgetValues();
      return false;
    }
    more.noteContents();
    changes.addAll(more);
    errors = handler;
    pending = null;
    return true;
  }

  synchronized void onRollbackToSavepoint() {
    changes.forgetValues();
  }

  /** Another transaction, or none, takes its place for a while. */
  synchronized void onSuspended() {
    suspensions++;
  }

  synchronized int suspensions() {
    return suspensions;
  }

  /**
   * Applies the changes, unless it has ended before. Even a rollback evicts, since a method may
   * have written to something that is no part of it. The result throws what failed.
   *
   * @param committed false also if nobody knows
   */
  synchronized Future<Runnable> end(boolean committed) {
    AbstractCacheInvoker handler = errors;
    boolean due = !ended && !changes.isEmpty();
    ended = true;
    pending = null;
    if (!due || handler == null) {
      return Future.succeededFuture(() -> {});
    }
    if (!committed) {
      changes.forgetValues();
    }
    return changes.send().map(failures -> () -> failures.report(handler.getErrorHandler()));
  }
}
