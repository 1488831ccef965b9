package io.corral.impl.read;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/** Brings results back to the thread that is calling. Any thread may call it. */
public interface Callers {
  /** A promise whose handlers run where the present caller's do. */
  <T> Promise<T> promise();

  /** The same result, with its handlers run there too. Call it as the last step. */
  <T extends @Nullable Object> Future<T> bind(Future<T> result);
}
