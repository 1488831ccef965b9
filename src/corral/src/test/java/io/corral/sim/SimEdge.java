package io.corral.sim;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Scopes;
import io.corral.impl.purge.Cursors;
import io.corral.impl.purge.Purger;
import io.corral.impl.purge.Target;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A cache in front of the simulated nodes, with their purgers and their cursor in Redis. */
public final class SimEdge {
  /** A call that reached the edge. */
  public record Purge(long at, List<Long> scopes) {}

  private record Kept(Map<String, Integer> rows, long[] scopes) {}

  /** Twice a {@code loadTimeout} of 2 s. */
  public static final long LAST_PURGE = World.seconds(4);

  private static final String OVER_LIMIT = "the edge is over its limit";

  private final SimCluster cluster;
  private final World world;
  private final Map<SimNode, Purger> purgers = new LinkedHashMap<>();
  private final Map<String, Kept> kept = new TreeMap<>();
  private final List<Purge> purges = new ArrayList<>();

  public long lastPurge = LAST_PURGE;
  public boolean down;
  public int scopesPerPurge = 100;
  public long interval;

  /** If not 0, it gains a call in each such time and saves up to 25, as Cloudflare does. */
  public long refill;

  /** Calls that were over that limit. */
  public int refused;

  private long fullAt = Long.MIN_VALUE;

  public SimEdge(SimCluster cluster) {
    this.cluster = cluster;
    this.world = cluster.world();
  }

  /** Starts a purger on each node that has become ready. */
  public void attach() {
    for (SimNode node : cluster.running()) {
      if (node.ready().isComplete() && !purgers.containsKey(node)) {
        Cursors cursors = (edge, id, lease, done) -> node.link().claim(id, lease, done);
        purgers.put(
            node,
            new Purger(node.loop(), node.coherence(), cursors, targetOf(node), () -> lastPurge));
        purgers.get(node).start();
      }
    }
  }

  public SimNode purging() {
    return cluster.running().stream()
        .filter(node -> purgers.get(node).state().active())
        .findAny()
        .orElseThrow();
  }

  public List<Purge> purges() {
    return purges;
  }

  /** The rows of each response that it holds. */
  Stream<Map<String, Integer>> held() {
    return kept.values().stream().map(Kept::rows);
  }

  /** On a miss, fetches a key, whose response takes so long to arrive. */
  void visit(SimNode node, String key, long delay) {
    if (!kept.containsKey(key)) {
      node.get(key)
          .onSuccess(
              answer -> {
                if (!answer.stale()
                    && node.cache().tiers().mayShare(answer.copy(), node.loop().now())) {
                  Kept response = new Kept(SimOrigin.rowsOf(key, answer), answer.copy().scopes());
                  world.note(
                      "%s sends the edge %s, due in %.3fs", node, response.rows, delay / 1e9);
                  world.after(delay, () -> kept.put(key, response));
                }
              });
    }
  }

  private Target targetOf(SimNode node) {
    return new Target() {
      @Override
      public String id() {
        return "edge";
      }

      @Override
      public int scopesPerPurge() {
        return scopesPerPurge;
      }

      @Override
      public long interval() {
        return interval;
      }

      @Override
      public Future<Void> purge(long[] scopes, boolean soft) {
        Promise<Void> answered = Promise.promise();
        world.after(
            World.millis(2),
            () -> {
              Future<Void> outcome =
                  down
                      ? failedFuture("the edge is down")
                      : isOverLimit()
                          ? failedFuture(OVER_LIMIT)
                          : accept(node, Arrays.stream(scopes).boxed().toList());
              node.loop().deliver(() -> answered.handle(outcome));
            });
        return answered.future();
      }

      @Override
      public OptionalLong pauseAfter(Throwable failure) {
        return OVER_LIMIT.equals(failure.getMessage()) ? OptionalLong.of(0) : OptionalLong.empty();
      }
    };
  }

  private boolean isOverLimit() {
    if (fullAt > world.now() + 24 * refill) {
      refused++;
      return true;
    }
    fullAt = Math.max(fullAt, world.now()) + refill;
    return false;
  }

  private Future<Void> accept(SimNode node, List<Long> scopes) {
    world.note(
        "%s purges %d scopes%s",
        node, scopes.size(), scopes.contains(Scopes.ALL) ? ", and all" : "");
    purges.add(new Purge(world.now(), scopes));
    kept.values().removeIf(response -> Arrays.stream(response.scopes).anyMatch(scopes::contains));
    return succeededFuture();
  }
}
