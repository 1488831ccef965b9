package io.corral.impl.metrics;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;

/** Counts and times the invalidations of one cache, or those that are not of just one. */
public final class InvalidationMetrics {
  private final LongAdder confirmed = new LongAdder();
  private final LongAdder unconfirmed = new LongAdder();
  private final LongConsumer times;

  InvalidationMetrics(Meters meters) {
    String description = "Invalidations that have ended";
    meters
        .with("outcome", "confirmed")
        .counter("corral.invalidations", description, confirmed::sum);
    meters
        .with("outcome", "unconfirmed")
        .counter("corral.invalidations", description, unconfirmed::sum);
    times =
        meters.histogram(
            "corral.confirmation.duration", "Time to confirm an invalidation", Meters.LATENCIES);
  }

  public void onEnded(boolean wasConfirmed, long nanos) {
    (wasConfirmed ? confirmed : unconfirmed).increment();
    if (wasConfirmed) {
      times.accept(nanos);
    }
  }
}
