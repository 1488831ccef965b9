package io.corral.impl.metrics;

import static java.util.Objects.requireNonNull;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Loop;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CallWatch;
import io.corral.impl.event.Counters;
import io.corral.impl.event.LoadListener;
import io.corral.impl.event.Purpose;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Measures one cache's loads. Call it on the loop. */
final class LoadMetrics {
  private final Loop loop;
  private final Counters<CacheEvent> counters;
  private final CallWatch watch;
  private final ReadMetrics reads;
  private final LongConsumer times;
  private final LongAdder totalTime = new LongAdder();

  LoadMetrics(
      Loop loop, Meters meters, Counters<CacheEvent> counters, CallWatch watch, ReadMetrics reads) {
    this.loop = loop;
    this.counters = counters;
    this.watch = watch;
    this.reads = reads;
    this.times =
        meters.histogram(
            "corral.load.duration", "Time of a loader call, up to loadTimeout", Meters.LATENCIES);
  }

  long totalTime() {
    return totalTime.sum();
  }

  LoadListener measure(Purpose purpose, List<String> keys) {
    return new MeasuredLoad(purpose, keys);
  }

  private final class MeasuredLoad implements LoadListener {
    private final Purpose purpose;
    private final List<String> keys;
    private Runnable leaveQueue = () -> {};
    private CallWatch.@Nullable WatchedCall running;
    private long begunAt;

    MeasuredLoad(Purpose purpose, List<String> keys) {
      this.purpose = purpose;
      this.keys = keys;
    }

    @Override
    public void onQueued() {
      counters.increment(CacheEvent.LOAD_QUEUED);
      if (purpose != Purpose.WARM) {
        leaveQueue = watch.queue(keys.get(0));
      }
    }

    @Override
    public void onBegun() {
      leaveQueue.run();
      begunAt = loop.now();
      running = watch.begin(keys.get(0));
    }

    @Override
    public void onLoaded(boolean found) {
      count(found ? CacheEvent.LOAD_FOUND : CacheEvent.LOAD_ABSENT);
      requireNonNull(running).end(null);
    }

    @Override
    public void onFailed(Throwable failure) {
      leaveQueue.run();
      ErrorCode code = failure instanceof CorralException e ? e.code() : null;
      boolean late = code == ErrorCode.LOAD_TIMEOUT;
      if (running != null) {
        // A key that does not fit the loader's URL never reaches the origin. It cannot be refused
        // sooner: a tier or another loader may well have such a key.
        if (code != ErrorCode.BAD_REQUEST) {
          count(late ? CacheEvent.LOAD_TIMED_OUT : CacheEvent.LOAD_FAILED);
        }
        running.end(failure);
      } else if (code != null) {
        counters.increment(late ? CacheEvent.LOAD_WAITED_OUT : CacheEvent.LOAD_REFUSED);
        watch.onEnded(failure);
      }
    }

    private void count(CacheEvent outcome) {
      long took = loop.now() - begunAt;
      totalTime.add(took);
      times.accept(took);
      keys.forEach(key -> reads.onLoaded(key, purpose == Purpose.REFRESH));
      counters.of(CacheEvent.KEY_LOADED).add(keys.size());
      counters.increment(outcome);
    }
  }
}
