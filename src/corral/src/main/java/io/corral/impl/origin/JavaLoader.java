package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static java.util.Objects.requireNonNull;

import io.corral.BatchLoader;
import io.corral.Loader;
import io.corral.impl.codec.Decoder;
import io.corral.impl.config.Text;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Calls a user's {@link Loader} or {@link BatchLoader}, and encodes what it returns. */
public record JavaLoader<V>(Loader<V> loader, Decoder<V> decoder) {

  public Future<List<Loaded>> load(List<Origin.Request> requests) {
    Map<String, JavaLoad<V>> loads = new LinkedHashMap<>();
    requests.forEach(request -> loads.put(request.key(), new JavaLoad<>(request, decoder)));
    return requireNonNull(CallLocals.current())
        .loading(requests.get(0).parent().ofCall(), () -> call(loads))
        .map(
            values -> {
              List<Loaded> results = new ArrayList<>(loads.size());
              for (Origin.Request request : requests) {
                results.add(
                    loadOf(loads, request.key()).encodeAndFinish(values.get(request.key())));
              }
              return results;
            })
        // A code of the loader's own, as from a read of another cache, would mislead this caller.
        .recover(
            failure ->
                failedFuture(
                    failure instanceof RefusedKey key
                        ? key.refusal()
                        : new Origin.Thrown(failure)));
  }

  private Future<Map<String, V>> call(Map<String, JavaLoad<V>> loads) {
    if (loader instanceof BatchLoader<V> batch) {
      return returned(
              batch.loadAll(Collections.unmodifiableSet(loads.keySet()), key -> loadOf(loads, key)))
          .map(values -> requireNonNull(values, "the batch loader gave null, not a map"));
    }
    String key = loads.keySet().iterator().next();
    return returned(loader.load(key, loadOf(loads, key)))
        .map(value -> Collections.singletonMap(key, value));
  }

  private static <V> JavaLoad<V> loadOf(Map<String, JavaLoad<V>> loads, String key) {
    JavaLoad<V> load = loads.get(key);
    if (load == null) {
      throw new IllegalArgumentException("key " + Text.quote(key) + " is not in this batch");
    }
    return load;
  }

  private static <T> Future<T> returned(@Nullable Future<T> future) {
    return requireNonNull(future, "the loader returned null, not a future");
  }
}
