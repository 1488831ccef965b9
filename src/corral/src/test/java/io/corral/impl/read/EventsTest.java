package io.corral.impl.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.value.Answer;
import io.corral.sim.SimCluster;
import io.corral.sim.World;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is counted, where a test must drive the time. */
class EventsTest {
  private final CacheOptions options =
      new CacheOptions().setTtl(Duration.ofSeconds(10)).setJitter(0).setEarlyRefresh(false);

  @Test
  void staleAnswersAreCountedByTheirReason() {
    SimCluster cluster =
        SimCluster.settled(
            1,
            options
                .setStaleWhileRevalidate(Duration.ofSeconds(5))
                .setStaleIfError(Duration.ofMinutes(1)));
    cluster.origin().edit("k");
    cluster.get(0, "k");
    cluster.origin().failures = 1;

    cluster.world().run(World.seconds(11));
    cluster.get(0, "k");
    cluster.world().run(World.seconds(9));
    cluster.get(0, "k");
    cluster.get(0, "k");

    assertThat(
            counts(
                cluster,
                CacheEvent.STALE_REVALIDATING,
                CacheEvent.REFRESH_STALE,
                CacheEvent.STALE_ERROR,
                CacheEvent.REFRESH_EARLY))
        .containsExactly(1L, 1L, 2L, 0L);
  }

  @Test
  void earlyRefreshIsCounted() {
    SimCluster cluster = SimCluster.settled(1, options.setEarlyRefresh(true));
    for (int read = 0; read < 1100; read++) {
      cluster.get(0, "k");
      cluster.world().run(World.millis(10));
    }

    assertThat(counts(cluster, CacheEvent.REFRESH_EARLY, CacheEvent.KEY_LOADED))
        .containsExactly(1L, 2L);
  }

  @Test
  void deathOfALeaderIsOneTimeoutAndOneTakeover() {
    SimCluster cluster = SimCluster.settled(2, options);
    cluster.origin().latency = () -> World.seconds(5);
    cluster.node(0).get("k");
    cluster.world().run(World.millis(100));
    Future<Answer> follower = cluster.node(1).get("k");
    cluster.world().run(World.millis(100));
    cluster.node(0).loop().crash();
    cluster.world().await(follower);

    assertThat(counts(cluster, CacheEvent.LEADER_SILENT, CacheEvent.TAKEOVER))
        .containsExactly(1L, 1L);
  }

  private static List<Long> counts(SimCluster cluster, CacheEvent... events) {
    return Arrays.stream(events)
        .map(event -> cluster.nodes().stream().mapToLong(node -> node.count(event)).sum())
        .toList();
  }
}
