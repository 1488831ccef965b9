package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.Codec;
import io.corral.Loader;
import io.corral.impl.cache.Origin;
import io.corral.impl.codec.Codecs;
import io.vertx.core.Future;
import java.util.function.Function;

/** Calls a user's {@link Loader} and encodes what it returns. */
public record JavaLoader<V>(Loader<V> loader, Codec<V> codec)
    implements Function<String, Future<Origin.Loaded>> {

  @Override
  public Future<Origin.Loaded> apply(String key) {
    LoadNotes notes = new LoadNotes();
    return succeededFuture(key)
        .compose(
            same ->
                requireNonNull(loader.load(key, notes), "the loader returned null, not a future"))
        .map(value -> notes.finish(value == null ? null : Codecs.encode(codec, value)))
        // A code of the loader's own, as from a read of another cache, would mislead this caller.
        .recover(failure -> failedFuture(new Origin.Failure(failure)));
  }
}
