package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;

import io.corral.impl.load.Origin;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Loaded;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;

/**
 * The loader that one call was given. It may hold that call's transaction or request, so it is
 * withdrawn when the call ends.
 */
public final class PerCallOrigin implements Origin {
  private final Origin origin;
  private volatile boolean ended;

  public PerCallOrigin(Context context, Loop loop, JavaLoader<?> loader) {
    this.origin =
        new ContextOrigin(
            context,
            loop,
            false,
            requests -> ended ? failedFuture(new Withdrawn()) : loader.load(requests));
  }

  /** Any thread may call this. */
  public void end() {
    ended = true;
  }

  @Override
  public boolean isAvailable() {
    return !ended && origin.isAvailable();
  }

  @Override
  public boolean isPerCall() {
    return true;
  }

  @Override
  public boolean takesBatches() {
    return false;
  }

  @Override
  public Future<List<Loaded>> load(List<Origin.Request> requests) {
    return origin.load(requests);
  }
}
