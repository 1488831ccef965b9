package io.corral.cluster.bench.scale;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** Callers on one context, each of which makes its next call when its last has been answered. */
final class ClosedLoop {
  /** A run of calls that are answered at once yields the event loop after so many. */
  private static final int TURN = 1000;

  private final Context context;
  private final IntPredicate more;
  private final IntFunction<Future<?>> call;
  private final Promise<Double> done = Promise.promise();
  private final long start = System.nanoTime();
  private int made;
  private int working;

  private ClosedLoop(Context context, int callers, IntPredicate more, IntFunction<Future<?>> call) {
    this.context = context;
    this.working = callers;
    this.more = more;
    this.call = call;
    for (int i = 0; i < callers; i++) {
      context.runOnContext(begun -> work());
    }
  }

  /** Makes the calls numbered from 0, and returns how many a second. It fails if one does. */
  static Future<Double> count(
      Context context, int callers, int calls, IntFunction<Future<?>> call) {
    return new ClosedLoop(context, callers, made -> made < calls, call).done.future();
  }

  /** The same, for a time. */
  static Future<Double> during(
      Context context, int callers, Duration time, IntFunction<Future<?>> call) {
    long end = System.nanoTime() + time.toNanos();
    return new ClosedLoop(context, callers, made -> made == 0 || System.nanoTime() < end, call)
        .done.future();
  }

  /** A cache of another Vert.x instance answers on a thread of that one. */
  private void resume() {
    if (context.equals(Vertx.currentContext())) {
      work();
    } else {
      context.runOnContext(back -> work());
    }
  }

  private void work() {
    for (int i = 0; i < TURN; i++) {
      if (done.future().failed() || !more.test(made)) {
        if (--working == 0) {
          done.tryComplete(made * 1e9 / (System.nanoTime() - start));
        }
        return;
      }
      Future<?> answer = call.apply(made++);
      if (!answer.succeeded()) {
        answer.onComplete(answered -> resume(), done::tryFail);
        return;
      }
    }
    context.runOnContext(later -> work());
  }
}
