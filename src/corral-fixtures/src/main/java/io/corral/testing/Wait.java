package io.corral.testing;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.vertx.core.Future;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.awaitility.Awaitility;

/** Blocks a plain thread. The timeout is far beyond any honest delay: it only ends a hang. */
public final class Wait {
  public static final Duration TIMEOUT = Duration.ofMinutes(2);

  private Wait() {}

  public static <T> T result(Future<T> future) {
    try {
      return future.await(TIMEOUT.toSeconds(), SECONDS);
    } catch (TimeoutException e) {
      throw new IllegalStateException("no answer in " + TIMEOUT.toSeconds() + " s", e);
    }
  }

  /** For a fault that is to last so long. Nothing may rely on it for order. */
  public static void pass(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted", e);
    }
  }

  public static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .atMost(TIMEOUT)
        .pollDelay(Duration.ZERO)
        .pollInterval((polls, last) -> Duration.ofMillis(Math.min(50, 5L * polls)))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .until(condition);
  }
}
