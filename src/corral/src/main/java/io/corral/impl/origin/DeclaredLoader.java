package io.corral.impl.origin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.LoaderOptions;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Loaded;
import io.vertx.core.Context;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** A loader from a cache's options, which sends bytes rather than objects. */
public interface DeclaredLoader {

  static DeclaredLoader create(
      Context context, String cache, CacheOptions options, LoaderOptions loader) {
    if (loader instanceof LoaderOptions.Url url) {
      return new UrlLoader(context, url, options);
    }
    // A request that timed out sooner would free its permit while the origin still works on it.
    long timeout = NANOSECONDS.toMillis(LoadLimiter.patience(options));
    String address = ((LoaderOptions.Address) loader).address();
    return new BusLoader(context.owner().eventBus(), address, cache, timeout);
  }

  /**
   * Loads a value.
   *
   * @param reader the codec that will read it, if the cache has one on this node
   */
  Future<Loaded> load(Origin.Request request, @Nullable Codec<?> reader);
}
