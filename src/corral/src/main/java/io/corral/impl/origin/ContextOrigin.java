package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;

import io.corral.impl.load.Origin;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Loaded;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A loader that runs on its own context.
 *
 * @param writes set if it is the write of an {@code update}
 */
public record ContextOrigin(
    Context context,
    Loop loop,
    boolean takesBatches,
    @Nullable BlockingWrites writes,
    Function<List<Origin.Request>, Future<List<Loaded>>> loader)
    implements Origin {

  public ContextOrigin(
      Context context,
      Loop loop,
      boolean takesBatches,
      Function<List<Origin.Request>, Future<List<Loaded>>> loader) {
    this(context, loop, takesBatches, null, loader);
  }

  @Override
  public boolean isAvailable() {
    return !Internals.lifetimeOf(context).isOver();
  }

  @Override
  public Future<List<Loaded>> load(List<Origin.Request> requests) {
    return requests.size() > 1 && !takesBatches
        ? failedFuture(new Withdrawn())
        : ContextCall.run(
            context,
            loop,
            new CallLocals(requests.get(0).span(), writes),
            () -> loader.apply(requests));
  }
}
