package io.corral.impl.election;

import static io.corral.sim.World.millis;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Source;
import io.corral.impl.value.Answer;
import io.corral.impl.value.CacheKey;
import io.corral.sim.SimCluster;
import io.corral.sim.SimNode;
import io.corral.sim.World;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a miss is spared, and that it still costs one load. */
class RoundTripsTest {
  private final SimCluster cluster =
      SimCluster.settled(3, new CacheOptions().setTtl(Duration.ofHours(1)));
  private final World world = cluster.world();

  @Test
  void leaderOfAKeyThatNobodyHasLedLooksAtRedisOnce() {
    missOften(0);

    assertThat(cluster.node(0).link().gets()).isEqualTo(cluster.origin().loads()).isEqualTo(20);
  }

  @Test
  void afterManyMissesTheElectionIsOverByTheTimeRedisAnswers() {
    missOften(0);
    cluster.node(0).link().lagEntries(millis(50));

    Future<Answer> read = cluster.node(0).get("k");
    world.run(millis(20));

    assertThat(read.isComplete()).isFalse();
    assertThat(inElections()).as("the candidate, and its place at the arbiter").isEqualTo(2);
  }

  @Test
  void hitInRedisGivesUpThePlaceThatItAskedFor() {
    cluster.get(1, "k");
    missOften(0);

    assertThat(cluster.get(0, "k").source()).isEqualTo(Source.REDIS);
    world.run(millis(20));

    assertThat(inElections()).isZero();
  }

  @Test
  void cacheThatFindsItsKeysInRedisHoldsNoElections() {
    missOften(1);
    cluster.node(0).link().lagEntries(millis(50));

    for (int key = 0; key < 20; key++) {
      Future<Answer> read = cluster.node(0).get("1-" + key);
      world.run(millis(20));
      assertThat(inElections()).isZero();
      assertThat(world.await(read).result().source()).isEqualTo(Source.REDIS);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nodeThatComesAtAnyMomentOfAnothersLoadDoesNotLoadAgain(boolean electsAhead) {
    cluster.origin().latency = () -> millis(5);
    cluster.node(1).link().lagEntries(electsAhead ? 0 : millis(3));
    for (int step = 0; step < 400; step++) {
      for (int other = 0; other < 20; other++) {
        cluster.get(electsAhead ? 1 : 2, "other-" + step + "-" + other);
        cluster.get(1, "other-" + step + "-" + other);
      }
      long before = cluster.origin().loads();

      Future<Answer> first = cluster.node(0).get("k" + step);
      world.run(millis(0.04 * step));
      world.await(Future.all(List.of(first, cluster.node(1).get("k" + step))));

      assertThat(cluster.origin().loads() - before).as("at step %d", step).isOne();
    }
  }

  @Test
  void leaderLooksAgainIfTheArbiterFellSilentDuringAnothersLoad() {
    cluster.origin().latency = () -> millis(100);
    long arbiter = cluster.node(2).id();
    String key =
        IntStream.range(0, 100)
            .mapToObj(number -> "k" + number)
            .filter(
                one ->
                    cluster
                            .node(0)
                            .election()
                            .arbiterOf(new CacheKey(SimNode.CACHE, 1, one).slot(), Ballot.NOBODY)
                        == arbiter)
            .findFirst()
            .orElseThrow();
    cluster.node(0).get(key);
    world.run(millis(20));
    cluster.bus().filters().add((from, to, message) -> to == arbiter);

    assertThat(cluster.get(1, key).source()).isEqualTo(Source.REDIS);
    assertThat(cluster.origin().loads()).isOne();
  }

  @Test
  void nodeWithASlowRedisDoesNotMakeOthersWaitForItsLook() {
    missOften(0);
    cluster.node(0).link().lagEntries(millis(400));
    cluster.get(0, "slow");
    world.run(millis(1000));

    Future<Answer> slow = cluster.node(0).get("k");
    world.run(millis(20));

    assertThat(cluster.get(1, "k").source()).isEqualTo(Source.ORIGIN);
    assertThat(slow.isComplete()).isFalse();
  }

  private void missOften(int node) {
    IntStream.range(0, 20).forEach(key -> cluster.get(node, node + "-" + key));
    world.run(millis(20));
  }

  private int inElections() {
    return cluster.nodes().stream().map(SimNode::election).mapToInt(Election::size).sum();
  }
}
