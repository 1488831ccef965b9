package io.corral.impl.memory;

import static io.vertx.core.Future.failedFuture;

import io.vertx.core.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that one piece of work holds of an account. Whoever opens or retains it releases it
 * once, and the last to do so gives the bytes back. Any thread may call it.
 */
public final class Charge {
  private final Account account;

  /** The account, or one that it falls back on. */
  private Account payer;

  private long bytes;
  private int holders = 1;
  private @Nullable Charge kept;

  Charge(Account account, Account payer, long bytes) {
    this.account = account;
    this.payer = payer;
    this.bytes = bytes;
  }

  public synchronized long bytes() {
    return bytes;
  }

  public synchronized boolean isReleased() {
    return holders == 0;
  }

  /** Returns false, and stays as it is, if there is no room or it has been released. */
  public synchronized boolean tryResize(long size) {
    if (holders == 0) {
      return false;
    }
    if (size <= bytes) {
      payer.giveBack(bytes - size);
    } else if (!payer.tryTake(size - bytes)) {
      Account other = account.takeFromAny(size);
      if (other == null) {
        return false;
      }
      payer.giveBack(bytes);
      payer = other;
    }
    bytes = size;
    return true;
  }

  /** The same, and throws the account's refusal. */
  public void resize(long size) {
    if (!tryResize(size)) {
      throw account.refuse(size);
    }
  }

  /** Runs a call, and releases the charge once the call has ended, even by throwing. */
  public <T extends @Nullable Object> Future<T> during(Function<Charge, Future<T>> call) {
    // Not compose, whose future would keep all that the call has captured, beyond what is charged.
    try {
      return call.apply(this).andThen(ended -> release());
    } catch (RuntimeException e) {
      release();
      return failedFuture(e);
    }
  }

  /** Moves some of its bytes to a charge of their own. */
  public synchronized Charge split(long part) {
    bytes -= part;
    return new Charge(account, payer, part);
  }

  /** Adds a holder. */
  public Charge retain() {
    if (!tryRetain()) {
      throw new IllegalStateException("the charge has been released");
    }
    return this;
  }

  /** The same, unless it has been released. */
  public synchronized boolean tryRetain() {
    if (holders > 0) {
      holders++;
    }
    return holders > 0;
  }

  /** Holds another charge for as long as it is held itself, in place of any before. */
  public void keep(@Nullable Charge other) {
    Charge before;
    synchronized (this) {
      before = kept;
      kept = other == null || holders == 0 ? null : other.retain();
    }
    if (before != null) {
      before.release();
    }
  }

  public void release() {
    synchronized (this) {
      if (holders == 0) {
        throw new IllegalStateException("the charge has been released");
      }
      if (--holders > 0) {
        return;
      }
      payer.giveBack(bytes);
      bytes = 0;
    }
    keep(null);
  }
}
