package io.corral.impl.changes;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Loaded;
import io.corral.sim.SimCluster;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.SimStream;
import io.corral.sim.World;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The bound on a stream's lag, barriers, and what a stream's tags reach. Node 0 runs the stream.
 */
class StreamsTest {
  private final World world = new World(1);
  private final SimCluster cluster =
      new SimCluster(
          world,
          SimCluster.DEFAULTS,
          0,
          new CacheOptions()
              .setTtl(Duration.ofHours(1))
              .setNegativeTtl(Duration.ofHours(1))
              .setStaleIfError(Duration.ofMinutes(1)));
  private final SimStream stream = new SimStream(cluster);

  /** Keys that begin with {@code r} are rows. */
  StreamsTest() {
    cluster.origin().notes =
        (key, row) -> {
          boolean named = row != null && key.startsWith("r");
          return new Loaded(
              row, named ? List.of(SimStream.tagOf(key)) : List.of(), null, false, null);
        };
    for (int nodes = 0; nodes < 3; nodes++) {
      cluster.join(1);
    }
    world.run(cluster.timeToSettle());
    cluster.origin().edit("r");
    cluster.origin().edit("other");
    stream.runOn(cluster.node(0));
    world.run(seconds(1));
  }

  @Test
  void valuesLiveOutTheirTtlWhileTheStreamKeepsUp() {
    cluster.get(1, "r");
    world.run(seconds(60));

    cluster.get(1, "r");
    assertThat(cluster.origin().loads("r")).isOne();
  }

  @Test
  void withNoReaderEachChangeShowsWithinMaxLagAndOtherValuesStay() {
    cluster.get(1, "other");
    cluster.node(0).loop().crash();
    long records = cluster.node(1).coherence().view().pos();

    for (int round = 0; round < 10; round++) {
      cluster.get(1, "r");
      int version = stream.commit("r");
      world.run(SimStream.MAX_LAG);
      assertThat(SimOrigin.versionOf(cluster.get(2, "r"))).isEqualTo(version);
    }

    cluster.get(1, "other");
    assertThat(cluster.origin().loads("other")).isOne();
    // Two scopes about every 4.6 s, and not once for each node.
    assertThat(cluster.node(1).coherence().view().pos() - records).isLessThan(30);
  }

  @Test
  void nodeThatStartsAloneLearnsOfTheDeadStreamFromRedis() {
    cluster.get(1, "r");
    cluster.nodes().forEach(node -> node.loop().crash());
    int version = stream.commit("r");
    world.run(seconds(60));

    world.await(cluster.join(1).ready());

    assertThat(SimOrigin.versionOf(cluster.get(3, "r"))).isEqualTo(version);
  }

  @Test
  void staleIfErrorCarriesValuesThroughAnOutageOfTheDatabase() {
    cluster.get(1, "r");
    stream.down = true;
    cluster.origin().failures = 1;
    world.run(seconds(30));

    assertThat(cluster.get(1, "r")).matches(Answer::stale);
  }

  @Test
  void forgottenStreamExpiresNothing() {
    cluster.node(0).loop().crash();
    world.run(seconds(3));
    assertThat(world.await(cluster.node(1).streams().forget(SimStream.NAME)).succeeded()).isTrue();

    cluster.get(2, "r");
    world.run(seconds(60));
    cluster.get(2, "r");

    assertThat(cluster.origin().loads("r")).isOne();
    assertUnconfirmed(cluster.node(2).barrier(), "knows of none");
  }

  @Test
  void barrierOnANodeThatDoesNotRunTheStreamOutlastsATakeover() {
    stream.runOn(cluster.node(1));
    cluster.get(2, "r");
    cluster.node(0).loop().crash();
    int version = stream.commit("r");

    assertThat(world.await(cluster.node(2).barrier()).succeeded()).isTrue();
    assertThat(SimOrigin.versionOf(cluster.get(2, "r"))).isEqualTo(version);
  }

  @Test
  void readerThatFollowsLessThanANodeNeedsIsAsGoodAsNone() {
    SimNode newer = cluster.node(1);
    stream.runOn(newer, 7);
    cluster.get(1, "r");

    assertUnconfirmed(newer.barrier(), "has not passed the barrier in 10s");

    cluster.get(1, "r");
    assertThat(cluster.origin().loads("r")).isEqualTo(2);
    assertThat(world.await(cluster.node(2).barrier()).succeeded()).isTrue();
  }

  @Test
  void changedRowSparesAbsentValuesOnlyWhereLoadersNameNoRows() {
    cluster.get(1, "other");
    cluster.get(1, "none");
    cluster.get(2, "r");
    cluster.get(2, "r-new");

    int version = stream.commit("r-new");
    world.run(millis(500));

    cluster.get(1, "none");
    assertThat(cluster.origin().loads("none")).isOne();
    assertThat(SimOrigin.versionOf(cluster.get(2, "r-new"))).isEqualTo(version);
  }

  @Test
  void starInvalidatesAllRowsOfItsTableAndNothingElse() {
    cluster.get(1, "r");
    cluster.get(1, "other");

    world.await(cluster.node(2).invalidate(new Invalidation().tag("t:*")));

    assertThat(cluster.node(1).hit("r")).isNull();
    assertThat(cluster.node(1).hit("other")).isNotNull();
  }

  private void assertUnconfirmed(Future<Void> barrier, String why) {
    assertThat(world.await(barrier).cause())
        .hasMessageContaining(why)
        .isInstanceOfSatisfying(
            CorralException.class,
            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.UNCONFIRMED));
  }
}
