package io.corral.impl.wiring;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Knows which write-behind queues are on a Redis that cached values can fill, so that the status
 * can say so before a write is refused. Use it on the loop.
 */
final class CrowdedQueues {
  private static final long INTERVAL = SECONDS.toNanos(5);

  private final Engine engine;
  private final Map<String, Long> askedAt = new HashMap<>();
  private final Set<String> atRisk = new HashSet<>();

  CrowdedQueues(Engine engine) {
    this.engine = engine;
  }

  /** Asks again if it is time. While Redis does not answer, its last answer stands. */
  void look(String cache, long now) {
    Long last = askedAt.get(cache);
    if ((last != null && now - last < INTERVAL) || engine.core().coherence().trouble() != null) {
      return;
    }
    askedAt.put(cache, now);
    engine
        .queue(cache)
        .canBeCrowdedOut()
        .onSuccess(
            can -> {
              if (can) {
                atRisk.add(cache);
              } else {
                atRisk.remove(cache);
              }
            });
  }

  boolean isAtRisk(String cache) {
    return atRisk.contains(cache);
  }
}
