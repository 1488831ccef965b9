package io.corral.spring;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** How a step has ended: with a value, or with the very exception that was thrown. */
record StepResult<T extends @Nullable Object>(T value, @Nullable Throwable failure) {

  /** A method's own {@link CompletionException}, which must not be taken for a future's. */
  private static final class OwnFailure extends CompletionException {
    private static final long serialVersionUID = 1L;

    OwnFailure(Throwable cause) {
      super(null, cause);
    }
  }

  /** A future that fails with this exception, whatever its class. */
  static <T extends @Nullable Object> CompletableFuture<T> failed(Throwable failure) {
    return CompletableFuture.failedFuture(
        failure instanceof CompletionException ? new OwnFailure(failure) : failure);
  }

  static <T extends @Nullable Object> CompletableFuture<StepResult<T>> of(
      CompletableFuture<T> step) {
    return step.handle(
        (value, failure) ->
            new StepResult<>(
                value,
                failure instanceof CompletionException && failure.getCause() != null
                    ? failure.getCause()
                    : failure));
  }

  static <T extends @Nullable Object> StepResult<T> ofDone(CompletableFuture<T> step) {
    return of(step).join();
  }

  T get() throws Throwable {
    if (failure != null) {
      throw failure;
    }
    return value;
  }

  /** For a step that can throw no checked exception. */
  T getUnchecked() {
    if (failure != null) {
      ReflectionUtils.rethrowRuntimeException(failure);
    }
    return value;
  }

  CompletableFuture<T> toFuture() {
    return failure == null ? CompletableFuture.completedFuture(value) : failed(failure);
  }
}
