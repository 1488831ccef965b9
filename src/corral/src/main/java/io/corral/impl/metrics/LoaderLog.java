package io.corral.impl.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Credentials;
import io.corral.impl.config.Text;
import io.corral.impl.request.Failures;
import io.corral.impl.time.Loop;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** Logs what a cache's loader fails with, since no report may show that. Call it on the loop. */
final class LoaderLog {
  private static final Logger LOG = System.getLogger("io.corral.loader");
  private static final long BETWEEN_LINES = SECONDS.toNanos(10);

  private final Loop loop;
  private long quietUntil;

  LoaderLog(Loop loop) {
    this.loop = loop;
  }

  void onFailed(Throwable failure) {
    if (Failures.isOfLoader(failure) && loop.now() >= quietUntil) {
      quietUntil = loop.now() + BETWEEN_LINES;
      LOG.log(Level.WARNING, "A loader failed: " + Credentials.mask(Text.reason(failure)));
    }
  }
}
