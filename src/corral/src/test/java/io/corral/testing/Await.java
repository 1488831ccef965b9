package io.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits as {@link Wait} does, and asserts on the outcome. */
public final class Await {
  private Await() {}

  public static <T> T result(Future<T> future) {
    return Wait.result(future);
  }

  public static <T> List<T> results(List<Future<T>> futures) {
    return futures.stream().map(Await::result).toList();
  }

  /** Returns the future's failure, which must have this code. */
  public static CorralException failure(Future<?> future, ErrorCode code) {
    Throwable failure = failure(future);
    assertThat(failure).isInstanceOf(CorralException.class);
    assertThat(((CorralException) failure).code()).as(failure.getMessage()).isEqualTo(code);
    return (CorralException) failure;
  }

  public static Throwable failure(Future<?> future) {
    Throwable failure = catchThrowable(() -> result(future));
    assertThat(future.failed()).as("the future failed").isTrue();
    return failure;
  }

  public static void until(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Wait.TIMEOUT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .pollInSameThread()
        .untilAsserted(assertion);
  }
}
