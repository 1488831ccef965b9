package io.corral.impl.metrics;

import static java.util.Objects.requireNonNull;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CallWatch;
import io.corral.impl.event.LoadListener;
import io.corral.impl.event.Purpose;
import io.corral.impl.time.Loop;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures one load, from its wait for a permit to its end. Call it on the loop. */
final class MeasuredLoad implements LoadListener {
  private final Loop loop;
  private final CacheMetrics cache;
  private final Purpose purpose;
  private final List<String> keys;
  private Runnable leaveQueue = () -> {};
  private CallWatch.@Nullable WatchedCall running;
  private long begunAt;

  MeasuredLoad(Loop loop, CacheMetrics cache, Purpose purpose, List<String> keys) {
    this.loop = loop;
    this.cache = cache;
    this.purpose = purpose;
    this.keys = keys;
  }

  @Override
  public void onQueued() {
    cache.on(CacheEvent.LOAD_QUEUED);
    if (purpose != Purpose.WARM) {
      leaveQueue = cache.loads().queue(keys.get(0));
    }
  }

  @Override
  public void onBegun() {
    leaveQueue.run();
    begunAt = loop.now();
    running = cache.loads().begin(keys.get(0));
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
      cache.log().onFailed(failure);
    } else if (code != null) {
      cache.on(late ? CacheEvent.LOAD_WAITED_OUT : CacheEvent.LOAD_REFUSED);
      cache.loads().onEnded(failure);
    }
  }

  private void count(CacheEvent outcome) {
    cache.addLoadTime(loop.now() - begunAt);
    keys.forEach(key -> cache.reads().onLoaded(key, purpose == Purpose.REFRESH));
    cache.on(CacheEvent.KEY_LOADED, keys.size());
    cache.on(outcome);
  }
}
