package io.corral.impl.cache;

import io.corral.impl.coherence.Loop;
import java.util.function.LongConsumer;

/**
 * Where a cache reports its loader's calls, on the loop.
 *
 * @param times takes the time of each, in nanoseconds
 */
public record LoadMeters(CallWatch watch, LongConsumer times, Keys keys) {
  /** Takes each key that a loader was asked for. */
  public interface Keys {
    /** With whether it was for a refresh in the background. */
    void onLoaded(String key, boolean refresh);
  }

  /** Meters that nobody reads. */
  public static LoadMeters unread(Loop loop) {
    return new LoadMeters(new CallWatch(loop), nanos -> {}, (key, refresh) -> {});
  }
}
