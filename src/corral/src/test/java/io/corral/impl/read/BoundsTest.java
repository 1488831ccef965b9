package io.corral.impl.read;

import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Loader;
import io.corral.sim.SimCluster;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nothing grows with the number of keys that have passed through. */
class BoundsTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  @Test
  @Tag("slow")
  void millionKeysThroughASmallLocalTierLeaveNothingBehind() {
    List<Corral> nodes = cluster.startNodes(2);
    CacheOptions small = Catalog.options().setLocalMaxSize(1 << 20).setTtl(Duration.ofSeconds(2));
    Loader<String> echo = (key, load) -> succeededFuture(key);
    List<CorralCache<String>> caches =
        nodes.stream().map(node -> node.cache("product", String.class, small, echo)).toList();

    pass(caches, 0, 100_000);
    long early = heapInUse();
    pass(caches, 100_000, 1_000_000);

    // A leak of 20 bytes a key would be 18 MB.
    assertThat(heapInUse() - early).isLessThan(16 << 20);
    for (Corral node : nodes) {
      Await.until(() -> assertThat(Status.of(node).getInteger("elections")).isZero());
      JsonObject cache = Status.cache(node);
      assertThat(cache.getLong("localBytes")).isLessThanOrEqualTo(1 << 20);
      assertThat(Stream.of("flights", "runningLoads", "waitingLoads").map(cache::getInteger))
          .containsOnly(0);
    }
  }

  @Test
  void noTimerOutlivesItsKey() {
    SimCluster simulated = SimCluster.settled(2, Catalog.options());
    int idle = simulated.node(0).loop().timers();

    for (int i = 0; i < 1000; i++) {
      simulated
          .world()
          .await(Future.all(simulated.node(0).get("k" + i), simulated.node(1).get("k" + i)));
    }

    // One more sweeps the arbiter's slots, and one may be timing an exchange of modes.
    assertThat(simulated.node(0).loop().timers()).isLessThanOrEqualTo(idle + 2);
  }

  private static void pass(List<CorralCache<String>> caches, int from, int to) {
    for (int batch = from; batch < to; batch += 1000) {
      Await.result(
          Future.all(
              IntStream.range(batch, batch + 1000)
                  .mapToObj(i -> caches.get(i % 2).get("k" + i))
                  .toList()));
    }
  }

  private static long heapInUse() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
