package io.corral.impl.read;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.event.CacheEvent;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a flood from spending the loop on reads that will be refused. A miss learns that the wait
 * for permits is full only after it has asked Redis and won an election. Some of that is the price
 * of serving Redis's hits meanwhile. Past 1,000 a second, misses are refused on their callers'
 * threads for as long as enough reads are waiting to fill the queue.
 */
final class Overflow {
  private static final long DEBT_A_REFUSAL = MILLISECONDS.toNanos(1);
  private static final long FORGIVEN = SECONDS.toNanos(1);
  private static final long MOST_DEBT = SECONDS.toNanos(10);

  private final Reading reading;
  private volatile long paidOffAt;
  private @Nullable String message;

  Overflow(Reading reading) {
    this.reading = reading;
  }

  /** A flight has been refused its load. On the loop. */
  void onRefused() {
    long now = reading.loop().now();
    paidOffAt = Math.min(now + MOST_DEBT, Math.max(now, paidOffAt) + DEBT_A_REFUSAL);
  }

  /** Whether to refuse a miss of this cost now. Any thread may ask. */
  boolean refuses(long cost, long now) {
    CacheOptions options = reading.options();
    long places = (long) options.getMaxWaitQueueSize() + options.getMaxConcurrentLoads();
    return paidOffAt - now > FORGIVEN && reading.waiting().held() >= places * cost;
  }

  /** Counts such a refusal, and returns what to tell the caller. Any thread may call it. */
  CorralException refuse() {
    reading.listener().on(CacheEvent.LOAD_REFUSED);
    String known = message;
    if (known == null) {
      known =
          "cache %s has %d keys waiting to be loaded, which is its maxWaitQueueSize"
              .formatted(reading.cache(), reading.options().getMaxWaitQueueSize());
      message = known;
    }
    return new CorralException(ErrorCode.OVERLOADED, known);
  }
}
