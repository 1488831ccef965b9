package io.corral.impl.observe;

import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CacheListener;
import io.corral.impl.event.Caller;
import io.corral.impl.event.LoadListener;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.metrics.CacheMetrics;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Weights;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cache's one listener, which tells its metrics, the trace and the users' listeners. */
public record CacheObservers(
    String cache,
    boolean tracesKeys,
    Loop loop,
    CacheMetrics metrics,
    Tracing tracing,
    Listeners listeners)
    implements CacheListener {
  /** An exception, with its stack trace. */
  private static final int FAILURE_BYTES = 2000;

  @Override
  public void on(CacheEvent event, int times) {
    metrics.on(event, times);
  }

  @Override
  public void onLocalGet(String key, Copy copy, long now) {
    metrics.onLocalGet(key, copy, now);
  }

  @Override
  public void onAnswer(Caller caller, String key, Answer answer) {
    metrics.onAnswer(caller, key, answer);
  }

  @Override
  public void onFailure(Caller caller, String key, Throwable failure) {
    metrics.onFailure(caller, key, failure);
  }

  @Override
  public TraceSpan onCall(String operation, List<String> keys) {
    return tracing.begin(operation, cache, keys, tracesKeys);
  }

  @Override
  public void onEvicted(String key) {
    metrics.onEvicted(key);
    if (!listeners.isEmpty()) {
      listeners.tell(Weights.ofText(key), listener -> listener.onEviction(cache, key));
    }
  }

  @Override
  public LoadListener onLoad(Caller caller, List<String> keys) {
    LoadListener measured = metrics.onLoad(caller, keys);
    return listeners.isEmpty() ? measured : new HeardLoad(measured, keys);
  }

  private final class HeardLoad implements LoadListener {
    private final LoadListener measured;
    private final List<String> keys;
    private @Nullable Long begunAt;

    HeardLoad(LoadListener measured, List<String> keys) {
      this.measured = measured;
      this.keys = keys;
    }

    @Override
    public void onQueued() {
      measured.onQueued();
    }

    @Override
    public void onBegun() {
      measured.onBegun();
      begunAt = loop.now();
    }

    @Override
    public void onLoaded(boolean found) {
      measured.onLoaded(found);
      tell(null);
    }

    @Override
    public void onFailed(Throwable failure) {
      measured.onFailed(failure);
      tell(failure);
    }

    private void tell(@Nullable Throwable failure) {
      if (begunAt == null) {
        return;
      }
      Duration took = Duration.ofNanos(loop.now() - begunAt);
      for (String key : keys) {
        listeners.tell(
            Weights.ofText(key) + (failure == null ? 0 : FAILURE_BYTES),
            listener -> listener.onLoad(cache, key, took, failure));
      }
    }
  }
}
