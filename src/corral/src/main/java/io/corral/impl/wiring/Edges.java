package io.corral.impl.wiring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.CacheOptions;
import io.corral.HttpCaching;
import io.corral.edge.Edge;
import io.corral.impl.bus.Inquiries;
import io.corral.impl.client.LazyClient;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.http.Downstream;
import io.corral.impl.http.EdgeTags;
import io.corral.impl.metrics.NodeMetrics;
import io.corral.impl.origin.ContextCall;
import io.corral.impl.purge.Purger;
import io.corral.impl.purge.Target;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A node's edges: it purges them, and tells them what they may keep. Make and use it on the loop.
 */
final class Edges {
  private final List<Edge> edges;
  private final EdgeTags tags;
  private final Context context;
  private final Loop loop;
  private final Map<String, Purger> purgers = new LinkedHashMap<>();

  /**
   * Makes the purgers.
   *
   * @param caches the options of those that the node declares
   */
  Edges(
      List<Edge> edges,
      Engine engine,
      Doors doors,
      NodeMetrics metrics,
      Supplier<Stream<CacheOptions>> caches) {
    this.edges = edges;
    this.tags = new EdgeTags(engine.namespace());
    this.context = doors.context();
    this.loop = engine.core().loop();
    Coherence coherence = engine.core().coherence();
    Vertx vertx = context.owner();
    String machine =
        vertx.isClustered()
            ? requireNonNull(Internals.clusterManagerOf(vertx)).getNodeInfo().host()
            : Inquiries.nameOf(coherence.roster().self());
    for (Edge edge : edges) {
      if (edge instanceof Edge.Purgeable purgeable) {
        Target target =
            new Reached(
                purgeable, purgeable.name() + (purgeable.isLocal() ? " on " + machine : ""));
        Purger purger =
            new Purger(
                loop, coherence, engine.cursors(), target, () -> slowestResponse(caches.get()));
        purgers.put(purgeable.name(), purger);
        metrics.addEdge(purgeable.name(), purger);
      }
    }
  }

  void start() {
    purgers.values().forEach(Purger::start);
  }

  /** Any thread may call this one. */
  Downstream downstreamOf(HttpCaching options) {
    return new Downstream(options, edges, tags);
  }

  boolean isIdle() {
    return purgers.values().stream().allMatch(Purger::isIdle);
  }

  JsonObject status() {
    JsonObject byName = new JsonObject();
    purgers.forEach(
        (name, purger) -> {
          Purger.Progress state = purger.state();
          byName.put(
              name,
              JsonObject.of(
                  "purging",
                  state.active(),
                  "backlog",
                  state.backlog(),
                  "lagMs",
                  NANOSECONDS.toMillis(state.lag()),
                  "trouble",
                  state.trouble()));
        });
    return byName;
  }

  /** A read may wait one {@code loadTimeout} for a permit, and another for its loader. */
  private static long slowestResponse(Stream<CacheOptions> caches) {
    Duration timeout =
        caches
            .map(CacheOptions::getLoadTimeout)
            .max(Duration::compareTo)
            .orElseGet(new CacheOptions()::getLoadTimeout);
    return 2 * Math.min(timeout.toNanos(), Duration.ofHours(1).toNanos());
  }

  private final class Reached implements Target {
    private final Edge.Purgeable edge;
    private final String id;
    private final LazyClient client =
        new LazyClient(context.owner(), new HttpClientOptions(), new PoolOptions());

    Reached(Edge.Purgeable edge, String id) {
      this.edge = edge;
      this.id = id;
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public int scopesPerPurge() {
      return Math.max(1, edge.tagsPerPurge());
    }

    @Override
    public long interval() {
      return edge.purgeInterval().toNanos();
    }

    @Override
    public Future<Void> purge(long[] scopes, boolean soft) {
      return ContextCall.run(
          context, loop, () -> edge.purge(client.get(), tags.of(scopes), soft).mapEmpty());
    }

    @Override
    public OptionalLong pauseAfter(Throwable failure) {
      return failure instanceof Edge.Throttled throttled
          ? OptionalLong.of(throttled.retryAfter().toNanos())
          : OptionalLong.empty();
    }
  }
}
