package io.corral.impl.origin;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.LoaderOptions;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Loaded;
import io.vertx.core.Context;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** A loader from a cache's options, which sends bytes rather than objects. */
public interface DeclaredLoader {

  static DeclaredLoader create(
      Context context, String cache, CacheOptions options, LoaderOptions loader) {
    return loader instanceof LoaderOptions.Url url
        ? new UrlLoader(context, url, options)
        : new BusLoader(
            context.owner(), ((LoaderOptions.Address) loader).address(), cache, options);
  }

  /**
   * Loads a value.
   *
   * @param reader the codec that will read it, if the cache has one on this node
   */
  Future<Loaded> load(Origin.Request request, @Nullable Codec<?> reader);
}
