package io.corral.impl.read;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Source;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.value.Answer;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.World;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Soft timeouts and late loads, under a simulated clock. Node 2 has the old value only in Redis.
 */
class SlowOriginTest {
  private final SimCluster cluster =
      SimCluster.settled(
          3,
          new CacheOptions()
              .setTtl(Duration.ofSeconds(60))
              .setJitter(0)
              .setEarlyRefresh(false)
              .setLoadTimeout(Duration.ofSeconds(5))
              .setStaleIfError(Duration.ofSeconds(100))
              .setSoftTimeout(Duration.ofMillis(100)));
  private final World world = cluster.world();
  private final SimOrigin origin = cluster.origin();

  @BeforeEach
  void expireAnEditedValue() {
    origin.edit("k");
    cluster.get(0, "k");
    cluster.get(1, "k");
    origin.edit("k");
    world.run(seconds(61));
    origin.latency = () -> seconds(2);
  }

  @AfterEach
  void nothingIsLeft() {
    world.run(seconds(40));
    assertThat(cluster.nodes()).allSatisfy(node -> assertThat(node.leftovers()).isEmpty());
  }

  @Test
  void eachReadWaitsItsSoftTimeoutWhileOneLoadGoesOnAndIsStored() {
    for (int read = 0; read < 9; read++) {
      long start = world.now();
      Answer answer = cluster.get(read % 3, "k");

      assertThat(answer.stale()).isTrue();
      assertThat(SimOrigin.versionOf(answer)).isOne();
      assertThat(world.now() - start).isBetween(millis(100), millis(110));
    }
    world.run(seconds(1.5));

    assertThat(cluster.nodes()).allMatch(node -> node.hit("k") != null);
    assertThat(origin.loads()).isEqualTo(2);
    assertThat(cluster.node(0).count(CacheEvent.STALE_SLOW)).isEqualTo(3);
  }

  @Test
  void loadThatIsInTimeAnswers() {
    origin.latency = () -> millis(80);

    assertThat(SimOrigin.versionOf(cluster.get(2, "k"))).isEqualTo(2);
  }

  @Test
  void valueThatIsInvalidatedWhileAReadWaitsIsNotServed() {
    Future<Answer> read = cluster.node(0).get("k");
    world.run(millis(20));
    world.await(cluster.node(1).invalidate("k"));

    assertThat(SimOrigin.versionOf(world.await(read).result())).isEqualTo(2);
  }

  @Test
  void valuePastItsWindowIsNotServed() {
    world.run(seconds(100));

    assertThat(cluster.get(0, "k").source()).isEqualTo(Source.ORIGIN);
  }

  @Test
  void hotKeyHoldsOnlyTheReadsThatStillWait() {
    List<Future<Answer>> reads = new ArrayList<>();
    for (int read = 0; read < 1500; read++) {
      reads.add(cluster.node(0).get("k"));
      world.run(millis(1));
    }

    assertThat(reads.subList(0, 1390)).allMatch(Future::succeeded);
    assertThat(cluster.node(0).budget().used(Use.READS)).isLessThan(110 * 1000);
    assertThat(
            world.await(cluster.node(0).cache().reader().inspect("k")).result().fetching().reads())
        .isBetween(90, 110);
  }

  @Test
  void loadThatEndsAfterItsTimeoutIsStoredForAllNodes() {
    origin.edit("new");
    origin.latency = () -> seconds(7);
    assertThat(world.await(cluster.node(0).get("new")).failed()).isTrue();
    world.run(seconds(2.1));

    assertThat(cluster.get(0, "new").source()).isEqualTo(Source.LOCAL);
    assertThat(cluster.get(1, "new").source()).isEqualTo(Source.REDIS);
    assertThat(origin.loads("new")).isOne();
    assertThat(cluster.node(0).count(CacheEvent.STORED_LATE)).isOne();
  }

  @Test
  void lateValueAnswersTheReadsThatHaveComeSince() {
    origin.latency = () -> seconds(7);
    world.await(cluster.node(0).get("new"));
    long start = world.now();

    cluster.get(0, "new");

    assertThat(world.now() - start).isLessThan(seconds(2.1));
  }

  @Test
  void lateValueThatHasBeenInvalidatedIsDropped() {
    origin.latency = () -> seconds(7);
    world.await(cluster.node(0).get("new"));
    origin.edit("new");
    world.await(cluster.node(1).invalidate("new"));
    world.run(seconds(3));

    assertThat(cluster.nodes())
        .allMatch(node -> world.await(node.getIfPresent("new")).result() == null);
    assertThat(cluster.node(0).count(CacheEvent.STORED_LATE)).isZero();
  }

  @Test
  void lateValueIsNotTakenForThatOfALaterLoadWhichEndsWithIt() {
    SimNode node = cluster.node(0);
    node.link().set(SimLink.State.REFUSED);
    world.run(seconds(3));
    origin.edit("new");
    origin.latency = () -> seconds(7);
    world.await(node.get("new"));
    origin.edit("new");
    origin.latency = () -> seconds(2);
    Future<Answer> read = node.get("new");
    world.run(millis(100));
    node.loop().freeze();
    world.run(seconds(3));

    node.loop().thaw(() -> {});

    assertThat(SimOrigin.versionOf(world.await(read).result())).isEqualTo(2);
    node.link().set(SimLink.State.UP);
  }

  @Test
  void lateValueDoesNotReplaceOneThatWasLoadedLater() {
    origin.edit("new");
    origin.latency = () -> seconds(7);
    world.await(cluster.node(0).get("new"));
    origin.edit("new");
    origin.latency = () -> millis(5);
    cluster.get(0, "new");
    world.run(seconds(3));

    assertThat(SimOrigin.versionOf(cluster.get(0, "new"))).isEqualTo(2);
    assertThat(SimOrigin.versionOf(cluster.get(1, "new"))).isEqualTo(2);
  }
}
