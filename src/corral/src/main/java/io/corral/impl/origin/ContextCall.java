package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.AsyncResult;
import io.vertx.core.Closeable;
import io.vertx.core.Completable;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Supplier;

/**
 * Runs users' code on a duplicate of its own context, and brings the result back to the loop.
 *
 * <p>When a verticle is undeployed, its timers and clients die, and its calls may never end. So
 * they end then as {@link Origin.Withdrawn}, and another verticle takes over.
 */
public final class ContextCall<T> implements Closeable {
  /** A verticle holds its calls, and would hold for ever those that never end. */
  private static final long LONGEST_HOLD = MINUTES.toNanos(10);

  private final Context context;
  private final Loop loop;
  private final Promise<T> result = Promise.promise();

  /** How the code itself ends, which may be after its verticle has. */
  private final Promise<T> own = Promise.promise();

  private ContextCall(Context context, Loop loop) {
    this.context = context;
    this.loop = loop;
  }

  /** Call it on the loop. */
  public static <T> Future<T> run(Context context, Loop loop, Supplier<Future<T>> code) {
    return run(context, loop, new CallLocals(TraceSpan.NONE, null), code);
  }

  /** The same, for a loader or a writer. */
  static <T> Future<T> run(
      Context context, Loop loop, CallLocals locals, Supplier<Future<T>> code) {
    ContextCall<T> call = new ContextCall<>(context, loop);
    if (!Internals.lifetimeOf(context).onEnd(call)) {
      return failedFuture(new Origin.Withdrawn());
    }
    Internals.handOver(
        Internals.duplicate(context, locals),
        () -> {
          locals.span().enter();
          succeededFuture(code).compose(Supplier::get).onComplete(call::end);
        });
    Loop.Timer timer =
        loop.schedule(LONGEST_HOLD, () -> Internals.lifetimeOf(context).remove(call));
    return call.result.future().andThen(ended -> timer.cancel());
  }

  @Override
  public void close(Completable<Void> closed) {
    loop.execute(this::withdraw);
    closed.succeed();
  }

  private void end(AsyncResult<T> outcome) {
    Internals.lifetimeOf(context).remove(this);
    boolean undeployed = Internals.lifetimeOf(context).isOver();
    loop.execute(
        () -> {
          own.handle(outcome);
          if (outcome.succeeded()) {
            result.tryComplete(outcome.result());
          } else if (undeployed) {
            withdraw();
          } else {
            result.tryFail(outcome.cause());
          }
        });
  }

  private void withdraw() {
    result.tryFail(new Origin.Withdrawn(own.future()));
  }
}
