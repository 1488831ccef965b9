package io.corral.impl.wiring;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.spi.Reservation;
import io.vertx.core.Future;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Admits operators' calls to the loop. Each kind has an account of its own, so that no flood of
 * another hides the node's state. Any thread may call it.
 */
final class OperatorCalls {
  /** A call, with the answers of a few nodes. */
  private static final long BYTES_EACH = 32 * Sizes.KB;

  private final NodeLoop loop;
  private final Budget budget;
  private final ContextCallers callers;
  private final Map<String, Account> accounts = new ConcurrentHashMap<>();

  OperatorCalls(NodeLoop loop, Budget budget, ContextCallers callers) {
    this.loop = loop;
    this.budget = budget;
    this.callers = callers;
  }

  <T> Future<T> run(Supplier<Future<T>> task) {
    return run("other", task);
  }

  <T> Future<T> run(String kind, Supplier<Future<T>> task) {
    return callers.bind(accountOf(kind).admit(BYTES_EACH, charge -> loop.call(loop, task)));
  }

  Reservation reserve(String kind) {
    return new AccountReservation(accountOf(kind));
  }

  private Account accountOf(String kind) {
    return accounts.computeIfAbsent(kind, same -> budget.operatorsAccount(Use.REPORTS));
  }
}
