package io.corral;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Hears what happens in all caches. It is called on a thread that nothing else is waiting for, one
 * event at a time and in order, so it may block or throw.
 *
 * <p>Fresh does not cover listeners. They come after the fact, and can miss events.
 */
public interface CorralListener {
  /**
   * A loader on this node has ended, or timed out.
   *
   * @param failure null if it succeeded
   */
  default void onLoad(String cache, String key, Duration took, @Nullable Throwable failure) {}

  /** This node has dropped a copy to stay within {@code localMaxSize} or {@code maxMemory}. */
  default void onEviction(String cache, String key) {}

  /**
   * An invalidation or a write has ended, on any node. Unless it stayed unconfirmed, a read now
   * gets the new value. One of several thousand keys names their whole caches instead.
   */
  default void onInvalidation(Invalidation invalidation) {}

  /** So many events were dropped, because this listener fell behind or they were too large. */
  default void onMissed(long events) {}
}
