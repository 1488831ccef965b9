package io.corral.cluster.bench.overload;

import io.corral.testing.Wait;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One run of a {@link Burst}, on a plain thread, with keys that no earlier one has used. */
final class Job {
  private final Context context;
  private final Door door;
  private final String prefix;
  private final CallCount calls = new CallCount();
  private final BitSet accepted = new BitSet();

  Job(Context context, Door door, String prefix) {
    this.context = context;
    this.door = door;
    this.prefix = prefix;
  }

  /** Blocks until every call has ended, and every accepted write is at the origin. */
  CallSummary run(Burst burst, Books books) {
    Books.Page page = books.open(prefix);
    burst.start(this);
    calls.awaitAll(page::loads);
    if (!CallCount.await(() -> page.lacking(accepted) == 0)) {
      calls.fault(page.lacking(accepted) + " accepted writes never reached the origin");
    }
    books.close(prefix);
    return calls.outcome(page.loads());
  }

  Door door() {
    return door;
  }

  String key(int number) {
    return prefix + "-" + number;
  }

  /** One of several lists that have no key in common. */
  List<String> keys(int list, int count) {
    return IntStream.range(list * count, (list + 1) * count).mapToObj(this::key).toList();
  }

  Future<?> get(Shelf shelf, int number) {
    return door.get(shelf, key(number));
  }

  /** An unconfirmed write has been accepted too. */
  Future<?> put(Shelf shelf, int number) {
    return door.put(shelf, key(number))
        .andThen(
            ended -> {
              if (ended.succeeded() || "UNCONFIRMED".equals(Door.codeOf(ended.cause()))) {
                synchronized (accepted) {
                  accepted.set(number);
                }
              }
            });
  }

  /** Lets the loads that a refused call has left behind be counted too. */
  void linger() {
    calls.awaitAll();
    Wait.pass(Duration.ofMillis(300));
  }

  /** Makes all the calls, and waits for none. */
  void atOnce(int count, IntFunction<Future<?>> call) {
    for (int i = 0; i < count; i++) {
      calls.count(call.apply(i));
    }
  }

  /** The same, in one task of an event loop. */
  void atOnceOnALoop(int count, IntFunction<Future<?>> call) {
    Promise<Void> made = Promise.promise();
    context.runOnContext(
        now -> {
          atOnce(count, call);
          made.complete();
        });
    Wait.result(made.future());
  }

  /** Makes the calls so many at a time, and blocks until the last has begun. */
  void inTurn(int count, int together, IntFunction<Future<?>> call) {
    Semaphore turns = new Semaphore(together);
    for (int i = 0; i < count; i++) {
      turns.acquireUninterruptibly();
      calls.count(call.apply(i)).onComplete(ended -> turns.release());
    }
  }
}
