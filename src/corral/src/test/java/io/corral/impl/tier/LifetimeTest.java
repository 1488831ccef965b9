package io.corral.impl.tier;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.corral.CacheOptions;
import io.corral.Source;
import io.corral.impl.coherence.Settings;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Loaded;
import io.corral.sim.SimCluster;
import io.corral.sim.SimOrigin;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When values end, under a simulated clock. */
class LifetimeTest {
  private final CacheOptions options =
      new CacheOptions().setTtl(Duration.ofSeconds(60)).setJitter(0).setEarlyRefresh(false);

  @Test
  void lifetimeStartsWhenTheLoaderReturnsAndEndsAtOnceOnEveryNode() {
    SimCluster cluster = SimCluster.settled(3, options);
    cluster.origin().edit("k");
    cluster.origin().latency = () -> seconds(5);
    cluster.get(0, "k");
    cluster.world().run(seconds(50));
    assertThat(cluster.get(1, "k").source()).isEqualTo(Source.REDIS);

    cluster.world().run(seconds(9.95));
    assertThat(Stream.of(0, 1).map(node -> cluster.get(node, "k").source()))
        .containsOnly(Source.LOCAL);
    cluster.world().run(millis(60));

    assertThat(cluster.nodes()).allMatch(node -> node.hit("k") == null);
    assertThat(cluster.get(2, "k").source()).isEqualTo(Source.ORIGIN);
  }

  @Test
  void jitterSpreadsLifetimesBelowTheTtl() {
    SimCluster cluster = SimCluster.settled(1, options.setJitter(0.2));

    LongSummaryStatistics lifetimes =
        IntStream.range(0, 500)
            .peek(i -> cluster.origin().edit("k" + i))
            .mapToLong(i -> cluster.get(0, "k" + i).copy().stored().lifetime())
            .summaryStatistics();

    assertThat(lifetimes.getMin()).isBetween(seconds(48), seconds(49));
    assertThat(lifetimes.getMax()).isBetween(seconds(59), seconds(60));
    assertThat(lifetimes.getAverage()).isCloseTo(54e9, within(5e8));
  }

  @Test
  void absentIsKeptForTheNegativeTtl() {
    SimCluster cluster = SimCluster.settled(2, options);
    cluster.get(0, "k");
    cluster.origin().edit("k");

    cluster.world().run(seconds(29));
    assertThat(SimOrigin.versionOf(cluster.get(1, "k"))).isZero();
    cluster.world().run(seconds(2));
    assertThat(SimOrigin.versionOf(cluster.get(1, "k"))).isOne();
  }

  @Test
  void negativeTtlOfZeroKeepsNothingYetAnswersAllWhoWaited() {
    SimCluster cluster = SimCluster.settled(3, options.setNegativeTtl(Duration.ZERO));
    cluster.origin().latency = () -> millis(100);
    Future<Answer> first = cluster.node(0).get("k");
    cluster.world().run(millis(50));
    List<Future<Answer>> waiting = cluster.nodes().stream().map(node -> node.get("k")).toList();

    cluster.world().await(Future.all(first, Future.all(waiting)));
    assertThat(cluster.origin().loads()).isOne();
    assertThat(cluster.redis().entries()).isEmpty();
    cluster.get(0, "k");
    assertThat(cluster.origin().loads()).isEqualTo(2);
  }

  @Test
  void loadersTtlReplacesTheCachesButOnlyShortensAbsent() {
    SimCluster cluster = SimCluster.settled(1, options);
    cluster.origin().notes =
        (key, row) -> new Loaded(row, List.of(), Duration.ofHours(1), false, null);
    cluster.origin().edit("present");

    assertThat(cluster.get(0, "present").copy().stored().lifetime()).isEqualTo(seconds(3600));
    assertThat(cluster.get(0, "absent").copy().stored().lifetime()).isEqualTo(seconds(30));
  }

  @Test
  void keyThatIsBeingReadIsRefreshedOnceAndNoReaderWaits() {
    SimCluster cluster =
        SimCluster.settled(3, options.setTtl(Duration.ofSeconds(10)).setEarlyRefresh(true));
    cluster.origin().edit("k");
    cluster.origin().latency = () -> millis(50);
    IntStream.range(0, 3).forEach(node -> cluster.get(node, "k"));

    for (int step = 0; step < 5000; step++) {
      List<Future<Answer>> reads = cluster.nodes().stream().map(node -> node.get("k")).toList();
      cluster.world().run(0);
      assertThat(reads)
          .allMatch(read -> read.succeeded() && read.result().source() == Source.LOCAL);
      cluster.world().run(millis(5));
    }

    assertThat(cluster.origin().loads()).as("loads in 25 s").isEqualTo(3);
  }

  @Test
  void keyThatIsNotReadIsNotRefreshedAndLeavesTheLocalTier() {
    SimCluster cluster = SimCluster.settled(1, options.setEarlyRefresh(true));
    cluster.origin().edit("k");
    cluster.get(0, "k");

    cluster.world().run(seconds(75));

    assertThat(cluster.origin().loads()).isOne();
    assertThat(cluster.node(0).cache().reader().state().localEntries()).isZero();
  }

  @Test
  void sweepKeepsAnUnreadCopyAheadOfTheHorizon() {
    SimCluster cluster = SimCluster.settled(1, new Settings(seconds(2), 10, 0), 0, options);
    cluster.origin().edit("k");
    cluster.get(0, "k");

    for (int i = 0; i < 40; i++) {
      cluster.node(0).invalidate("other");
      cluster.world().run(seconds(1));
    }

    assertThat(cluster.get(0, "k").source()).isEqualTo(Source.LOCAL);
  }

  @Test
  void nodeWithLowerLifetimesServesNoEntryThatIsOlder() {
    SimCluster cluster = SimCluster.settled(1, options.setStaleIfError(Duration.ofHours(1)));
    cluster.join(lowered().setStaleIfError(Duration.ofSeconds(2)));
    cluster.world().run(seconds(1));
    Stream.of("young", "old", "failing").forEach(cluster.origin()::edit);
    Stream.of("young", "old", "failing", "absent").forEach(key -> cluster.get(0, key));

    assertThat(cluster.get(1, "young").source()).isEqualTo(Source.REDIS);
    cluster.world().run(millis(600));
    assertThat(cluster.get(1, "absent").source()).isEqualTo(Source.ORIGIN);
    cluster.world().run(millis(500));
    assertThat(cluster.get(1, "young").source()).isEqualTo(Source.ORIGIN);
    assertThat(cluster.get(1, "old").source()).isEqualTo(Source.ORIGIN);

    cluster.origin().failures = 1;
    assertThat(cluster.get(1, "failing").stale()).isTrue();
    cluster.world().run(seconds(2));
    assertThat(cluster.world().await(cluster.node(1).get("failing")).failed()).isTrue();
  }

  @Test
  void answerOfALeaderWithAHigherTtlLivesForTheFollowers() {
    SimCluster cluster = SimCluster.settled(1, options);
    cluster.join(lowered());
    cluster.world().run(seconds(1));
    cluster.origin().edit("k");
    cluster.origin().latency = () -> millis(200);
    cluster.node(0).get("k");
    cluster.world().run(millis(100));

    assertThat(cluster.get(1, "k").source()).isEqualTo(Source.PEER);
    cluster.world().run(millis(1100));
    assertThat(cluster.get(1, "k").source()).isEqualTo(Source.ORIGIN);
    assertThat(cluster.get(0, "k").source()).isEqualTo(Source.LOCAL);
  }

  @Test
  void loadersTtlHoldsOnEveryNode() {
    SimCluster cluster = SimCluster.settled(2, lowered());
    cluster.origin().notes =
        (key, row) -> new Loaded(row, List.of(), Duration.ofHours(1), false, null);
    cluster.origin().edit("k");
    cluster.get(0, "k");
    cluster.world().run(seconds(10));

    assertThat(cluster.get(1, "k").source()).isEqualTo(Source.REDIS);
    assertThat(cluster.get(1, "k").source()).isEqualTo(Source.LOCAL);
  }

  @Test
  void loadersShorterTtlLeavesTheReadersInForce() {
    SimCluster cluster = SimCluster.settled(1, options);
    cluster.join(lowered());
    cluster.world().run(seconds(1));
    cluster.origin().notes =
        (key, row) -> new Loaded(row, List.of(), Duration.ofSeconds(10), false, null);
    cluster.origin().edit("k");
    cluster.get(0, "k");
    cluster.world().run(seconds(2));

    assertThat(cluster.get(1, "k").source()).isEqualTo(Source.ORIGIN);
  }

  private static CacheOptions lowered() {
    return new CacheOptions()
        .setTtl(Duration.ofSeconds(1))
        .setNegativeTtl(Duration.ofMillis(500))
        .setEarlyRefresh(false);
  }
}
