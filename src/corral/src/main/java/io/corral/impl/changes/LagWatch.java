package io.corral.impl.changes;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.View;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Rule 31: while a stream is behind, what depends on it is softly invalidated once in each {@code
 * maxLag}. Every node watches, and whichever looks first does it for all.
 */
final class LagWatch {
  private static final int LOOKS_A_LAG = 20;

  private final Loop loop;
  private final Coherence coherence;
  private final Supplier<List<Streams.StreamProgress>> streams;

  /** When this node last asked for each soft record. Without Redis, the log does not show that. */
  private final Map<Long, Long> askedAt = new LinkedHashMap<>();

  private Future<Void> expiring = succeededFuture();
  private Loop.Timer timer = Loop.Timer.NONE;
  private boolean stopped;

  LagWatch(Loop loop, Coherence coherence, Supplier<List<Streams.StreamProgress>> streams) {
    this.loop = loop;
    this.coherence = coherence;
    this.streams = streams;
  }

  void stop() {
    stopped = true;
    timer.cancel();
  }

  /** Looks now, and again for as long as there is a stream. It ends with the latest expiry. */
  Future<Void> check() {
    timer.cancel();
    List<Streams.StreamProgress> all = streams.get();
    if (stopped || all.isEmpty()) {
      askedAt.clear();
      return succeededFuture();
    }
    long now = loop.now();
    long gap =
        all.stream().mapToLong(Streams.StreamProgress::maxLag).min().orElseThrow() / LOOKS_A_LAG;
    // Out of step with the other nodes, so that one's records spare the rest theirs.
    timer = loop.schedule(gap - loop.random().nextLong(gap / 2), this::check);
    List<Long> due = new ArrayList<>();
    for (Streams.StreamProgress stream : all) {
      // Early by the time until the next look, and by as much again for the records to spread.
      long oldest = now - stream.maxLag() + 2 * gap;
      if (stream.asOf() <= oldest) {
        for (long scope : stream.scopes()) {
          long record = Scopes.soft(scope);
          if (lastExpiry(record, now) <= oldest) {
            askedAt.put(record, now);
            due.add(record);
          }
        }
      }
    }
    if (!due.isEmpty()) {
      expiring = coherence.invalidate(due.stream().mapToLong(Long::longValue).toArray());
    }
    return expiring;
  }

  private long lastExpiry(long record, long now) {
    View view = coherence.view();
    long position = view.lastRecordOf(record);
    long logged = position > view.horizon() ? view.timeAt(position) : Long.MIN_VALUE;
    // After Redis's clock has stepped back, an old record may seem to be from the future.
    return Math.max(
        logged > now ? Long.MIN_VALUE : logged, askedAt.getOrDefault(record, Long.MIN_VALUE));
  }
}
