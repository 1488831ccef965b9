package io.corral.impl.event;

import io.corral.impl.value.Answer;
import io.corral.impl.value.Copy;
import java.util.List;

/**
 * Is told of all that happens in one cache. Calls come from the loop and from callers' threads, so
 * they must be quick.
 */
public interface CacheListener {
  /** Something that is only counted has happened so many times. */
  void on(CacheEvent event, int times);

  default void on(CacheEvent event) {
    on(event, 1);
  }

  /** A {@code get} has returned a shared or copied local value. This call must allocate nothing. */
  void onLocalGet(String key, Copy copy, long now);

  /** Any other read has been answered. */
  void onAnswer(Caller caller, String key, Answer answer);

  void onFailure(Caller caller, String key, Throwable failure);

  /** A call has been admitted to the loop. On its caller's thread. */
  default TraceSpan onCall(String operation, List<String> keys) {
    return TraceSpan.NONE;
  }

  /** A copy has been dropped for lack of room. */
  default void onEvicted(String key) {
    on(CacheEvent.EVICTED);
  }

  /** One call of a loader is wanted for these keys. The result hears how it goes. */
  LoadListener onLoad(Caller caller, List<String> keys);
}
