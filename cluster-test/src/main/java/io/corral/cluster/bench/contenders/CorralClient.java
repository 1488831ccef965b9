package io.corral.cluster.bench.contenders;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.cluster.bench.harness.TrioNode;
import io.corral.cluster.http.NodeStatus;
import io.corral.testing.Wait;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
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
  /** About what Corral counts for an entry, beside its bytes and its decoded text. */
  private static final long ENTRY_BYTES = 452;

  private final EventLoops loops;
  private final Corral corral;

  private CorralClient(JvmAddresses place, Vertx vertx) {
    loops = new EventLoops(vertx);
    corral =
        Wait.result(
            Corral.create(
                vertx,
                new CorralOptions()
                    .setNamespace("bench")
                    .setRedis(place.redis())
                    .setMeterRegistry(new SimpleMeterRegistry())));
  }

  static Client clustered(JvmAddresses place) {
    return new CorralClient(place, TrioNode.join(place));
  }

  static Client alone(JvmAddresses place) {
    return new CorralClient(place, Vertx.vertx());
  }

  @Override
  public void awaitPeers(int nodes) {
    Wait.until(
        "the nodes have found each other",
        () -> new NodeStatus(Wait.result(corral.status())).isSettledAmong(nodes));
  }

  @Override
  public Cache open(String name, boolean cramped, TimedOrigin origin) {
    Shape shape = origin.shape();
    @SuppressWarnings("unchecked") // The origin makes values of that type.
    Class<Object> type = (Class<Object>) shape.type();
    CacheOptions options = new CacheOptions().setTtl(TTL);
    if (cramped) {
      options.setLocalMaxSize(shape.cramped() * (ENTRY_BYTES + 2L * shape.text().length()));
    }
    // As a verticle would: the loader then runs on the callers' event loop.
    return Wait.result(
        Future.future(
            opened ->
                start(
                    0,
                    () ->
                        opened.complete(
                            new Items(
                                corral.cache(
                                    name,
                                    type,
                                    options,
                                    (key, load) ->
                                        Future.fromCompletionStage(
                                            origin.load(key), loops.first())))))));
  }

  @Override
  public void start(int eventLoop, Runnable caller) {
    loops.run(eventLoop, caller);
  }

  private record Items(CorralCache<Object> items) implements Cache {
    @Override
    public void get(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
      items.get(key).onComplete(then::accept);
    }

    @Override
    public @Nullable Object hit(String key) {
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
