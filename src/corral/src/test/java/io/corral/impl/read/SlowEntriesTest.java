package io.corral.impl.read;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Source;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.value.Answer;
import io.corral.sim.SimCluster;
import io.corral.sim.SimOrigin;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A whole miss while Redis is slow to deliver entries, under a simulated clock. */
class SlowEntriesTest {
  private final SimCluster cluster =
      SimCluster.settled(3, Catalog.options().setMaxConcurrentLoads(4));
  private final World world = cluster.world();
  private final SimOrigin origin = cluster.origin();

  @Test
  void missWaitsForOneLookAndTheNextMissForNone() {
    lag(seconds(10));

    assertThat(timeOfMiss("a")).isBetween(millis(750), millis(850));
    assertThat(timeOfMiss("b")).isLessThan(millis(20));
    assertThat(cluster.node(0).count(CacheEvent.REDIS_READ_SKIPPED)).isEqualTo(2);
    assertThat(cluster.node(0).count(CacheEvent.REDIS_WRITE_SKIPPED)).isEqualTo(2);

    world.run(seconds(15));
    cluster.nodes().forEach(node -> assertThat(node.leftovers()).isEmpty());
  }

  @Test
  void missWhoseLookWasSlowDoesNotWaitForTheWriteToo() {
    lag(millis(300));

    assertThat(timeOfMiss("a")).isBetween(millis(300), millis(350));
    world.run(millis(10));
    assertThat(cluster.get(1, "a").source()).isEqualTo(Source.REDIS);
  }

  @Test
  void keyIsLoadedOnceThoughTheNodesGiveUpAtDifferentTimes() {
    lag(seconds(10));
    cluster.get(0, "first");
    long start = world.now();

    List<Future<Answer>> reads = new ArrayList<>();
    for (int node = 0; node < 3; node++) {
      reads.add(cluster.node(node).get("a"));
      world.run(millis(50));
    }

    assertThat(world.await(Future.all(reads)).succeeded()).isTrue();
    assertThat(origin.loads("a")).isOne();
    assertThat(world.now() - start).isLessThan(seconds(1));
  }

  @Test
  void invalidationEndsTheValueThatALeaderHoldsForOthers() {
    lag(seconds(10));
    cluster.get(0, "first");
    cluster.get(0, "a");
    int version = origin.edit("a");

    assertThat(world.await(cluster.node(2).invalidate("a")).succeeded()).isTrue();

    assertThat(SimOrigin.versionOf(cluster.get(1, "a"))).isEqualTo(version);
    assertThat(SimOrigin.versionOf(cluster.get(0, "a"))).isEqualTo(version);
  }

  @Test
  void getAllStaysOneBatch() {
    origin.takesBatches = true;
    lag(seconds(10));

    assertThat(world.await(getAll(100)).succeeded()).isTrue();

    assertThat(origin.calls()).isOne();
  }

  @Test
  void loadsStayWithinTheLimit() {
    lag(seconds(10));

    assertThat(world.await(getAll(100)).succeeded()).isTrue();

    assertThat(cluster.node(0).loader().mostRunning()).isEqualTo(4);
  }

  private Future<?> getAll(int count) {
    List<String> keys = IntStream.range(0, count).mapToObj(i -> "k" + i).toList();
    return Future.all(List.copyOf(cluster.node(0).getAll(keys, null).values()));
  }

  private long timeOfMiss(String key) {
    long start = world.now();
    assertThat(cluster.get(0, key).source()).isEqualTo(Source.ORIGIN);
    return world.now() - start;
  }

  private void lag(long replies) {
    cluster.nodes().forEach(node -> node.link().lagEntries(replies));
  }
}
