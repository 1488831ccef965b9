package io.corral.impl.origin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.CacheOptions;
import io.corral.LoaderOptions;
import io.corral.impl.flight.LoadLimiter;
import io.vertx.core.internal.ContextInternal;

/** What the writers from a cache's options have in common. */
public final class DeclaredWriter {
  private DeclaredWriter() {}

  public static ContextSink.Code create(
      ContextInternal context, String cache, CacheOptions options, LoaderOptions target) {
    // A call that was given up sooner could land unnoticed, after later writes and loads.
    long timeout = NANOSECONDS.toMillis(LoadLimiter.patience(options));
    return target instanceof LoaderOptions.Url url
        ? new UrlWriter(context, url, options, timeout)
        : new BusWriter(
            context.owner().eventBus(), ((LoaderOptions.Address) target).address(), cache, timeout);
  }

  /** Whether an HTTP status, or a failure's code on the bus, says that repeating is of no use. */
  static boolean isFinal(int status) {
    return status >= 400 && status < 500 && status != 408 && status != 429;
  }
}
