package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;

import io.corral.impl.coherence.Loop;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Loaded;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** A loader that runs on its own context. */
public record ContextOrigin(
    Context context,
    Loop loop,
    boolean takesBatches,
    Function<List<Origin.Request>, Future<List<Loaded>>> loader)
    implements Origin {

  @Override
  public boolean isAvailable() {
    return !Internals.lifetimeOf(context).isOver();
  }

  @Override
  public Future<List<Loaded>> load(List<Origin.Request> requests) {
    return requests.size() > 1 && !takesBatches
        ? failedFuture(new Withdrawn())
        : ContextCall.run(context, loop, () -> loader.apply(requests));
  }
}
