package io.corral.impl.origin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.CacheOptions;
import io.corral.LoaderOptions;
import io.corral.impl.load.LoadLimiter;
import io.vertx.core.Context;
import java.util.Set;

/** What the writers from a cache's options have in common. */
public final class DeclaredWriter {
  /**
   * The 4xx that find no fault with the write itself: credentials that are being renewed (401,
   * 407), an earlier try that is still running (409, 423), and the wrong moment or connection.
   */
  private static final Set<Integer> PASSING = Set.of(401, 407, 408, 409, 421, 423, 425, 429);

  /** However short {@code loadTimeout} is, the answer to a late write is worth waiting for. */
  private static final long LEAST_TIMEOUT_MILLIS = 60_000;

  private DeclaredWriter() {}

  public static ContextSink.Code create(
      Context context, String cache, CacheOptions options, LoaderOptions target) {
    // A call that was given up sooner could land unnoticed, after later writes and loads.
    long timeout =
        Math.max(LEAST_TIMEOUT_MILLIS, NANOSECONDS.toMillis(LoadLimiter.patience(options)));
    return target instanceof LoaderOptions.Url url
        ? new UrlWriter(context, url, options, timeout)
        : new BusWriter(
            context.owner().eventBus(), ((LoaderOptions.Address) target).address(), cache, timeout);
  }

  /** Whether an HTTP status, or a failure's code on the bus, says that repeating is of no use. */
  static boolean isFinal(int status) {
    return status / 100 == 4 && !PASSING.contains(status);
  }
}
