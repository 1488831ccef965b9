package io.corral.spring;

import io.micrometer.observation.Observation;
import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What surrounds one call.
 *
 * @param steps runs what follows a wait, so that no application's code runs on an event loop
 * @param outer that of the cached method which is calling
 */
record CallSetting(
    Executor steps,
    @Nullable Scope outer,
    @Nullable Transaction transaction,
    @Nullable Observation observation) {

  /** Whether the caller's thread waits, and runs every step. */
  boolean blocks() {
    return steps instanceof CallingThread;
  }

  /** The same result, delivered as a step. */
  <T extends @Nullable Object> CompletableFuture<T> after(Future<T> future) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable deliver =
        () -> {
          if (future.succeeded()) {
            result.complete(future.result());
          } else {
            result.completeExceptionally(future.cause());
          }
        };
    if (future.isComplete()) {
      deliver.run();
    } else {
      future.onComplete(ended -> steps.execute(deliver));
    }
    return result;
  }
}
