package io.corral.impl.origin;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds a cache's blocking writes to the limits that its loads have, since each takes a thread. */
public final class BlockingWrites {
  private final Loop loop;
  private final String cache;
  private final CacheOptions options;

  /** Made at first use, since most caches have no such writes. */
  private @Nullable LoadLimiter limiter;

  public BlockingWrites(Loop loop, String cache, CacheOptions options) {
    this.loop = loop;
    this.cache = cache;
    this.options = options;
  }

  /** Completes on the calling context when the write really ends, or will never begin. */
  <T extends @Nullable Object> Future<T> inTurn(Supplier<Future<T>> write) {
    Promise<T> result = Internals.promise(requireNonNull(Vertx.currentContext()));
    AtomicBoolean begun = new AtomicBoolean();
    loop.execute(
        () ->
            limiter()
                .run(
                    permit -> {
                      begun.set(true);
                      return onLoop(succeededFuture(write).compose(Supplier::get).andThen(result));
                    },
                    /* behind= */ false)
                .onFailure(
                    refusal -> {
                      if (!begun.get()) {
                        result.fail(
                            "it did not begin, since its %d maxConcurrentLoads threads were busy"
                                .formatted(options.getMaxConcurrentLoads()));
                      }
                    }));
    return result.future();
  }

  private LoadLimiter limiter() {
    if (limiter == null) {
      limiter = new LoadLimiter(loop, cache, options, () -> {});
    }
    return limiter;
  }

  private Future<Void> onLoop(Future<?> call) {
    Promise<Void> ended = Promise.promise();
    call.onComplete(any -> loop.execute(ended::complete));
    return ended.future();
  }
}
