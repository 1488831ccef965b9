package io.corral.cluster.bench.contenders;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.cluster.bench.harness.Place;
import io.corral.cluster.bench.harness.TrioNode;
import io.corral.cluster.http.NodeStatus;
import io.corral.testing.Wait;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Corral with its defaults and a Micrometer registry, called from one event loop.
 *
 * <p>Reads that miss together share an {@code MGET}.
 */
final class CorralClient implements Client {
  /** About what Corral counts for an {@link Item}: its bytes, its object and the overhead. */
  private static final long ENTRY_BYTES = 2500;

  private final Context context;
  private final Corral corral;

  private CorralClient(Place place, Vertx vertx) {
    context = vertx.getOrCreateContext();
    corral =
        Wait.result(
            Corral.create(
                vertx,
                new CorralOptions()
                    .setNamespace("bench")
                    .setRedis(place.redis())
                    .setMeterRegistry(new SimpleMeterRegistry())));
  }

  static Client clustered(Place place) {
    return new CorralClient(place, TrioNode.join(place));
  }

  static Client alone(Place place) {
    return new CorralClient(place, Vertx.vertx());
  }

  @Override
  public void awaitPeers(int nodes) {
    Wait.until(
        "the nodes have found each other",
        () -> new NodeStatus(Wait.result(corral.status())).isSettledAmong(nodes));
  }

  @Override
  public Cache open(String name, boolean cramped, Origin origin) {
    CacheOptions options = new CacheOptions().setTtl(TTL);
    if (cramped) {
      options.setLocalMaxSize(CRAMPED * ENTRY_BYTES);
    }
    // As a verticle would: the loader then runs on the callers' event loop.
    return Wait.result(
        Future.future(
            opened ->
                start(
                    () ->
                        opened.complete(
                            new Items(
                                corral.cache(
                                    name,
                                    Item.class,
                                    options,
                                    (key, load) ->
                                        Future.fromCompletionStage(origin.load(key), context)))))));
  }

  @Override
  public void start(Runnable caller) {
    context.runOnContext(now -> caller.run());
  }

  private record Items(CorralCache<Item> items) implements Cache {
    @Override
    public void get(String key, BiConsumer<@Nullable Item, @Nullable Throwable> then) {
      items.get(key).onComplete(then::accept);
    }

    @Override
    public @Nullable Item hit(String key) {
      return items.get(key).result();
    }

    @Override
    public void invalidate(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
      items.invalidate(key).onComplete(then::accept);
    }

    @Override
    public void discard() {
      Wait.result(items.invalidateAll());
    }
  }
}
