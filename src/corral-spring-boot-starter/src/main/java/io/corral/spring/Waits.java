package io.corral.spring;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Blocks for the node's start, its end and its reports. */
final class Waits {
  /** Longer than a node's slowest start. */
  private static final long TIMEOUT_MINUTES = 2;

  private Waits() {}

  static <T extends @Nullable Object> T result(Future<T> future) {
    CompletableFuture<T> result = future.toCompletionStage().toCompletableFuture();
    return StepResult.of(result.orTimeout(TIMEOUT_MINUTES, MINUTES)).join().getUnchecked();
  }
}
