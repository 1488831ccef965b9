package io.corral.impl.read;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.Invalidation;
import io.corral.impl.value.Answer;
import io.corral.sim.SimCluster;
import io.corral.sim.SimOrigin;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loaders that read other keys, under a simulated clock. */
class NestedReadsTest {
  private final SimCluster cluster =
      SimCluster.settled(
          3,
          new CacheOptions()
              .setTtl(Duration.ofSeconds(60))
              .setJitter(0)
              .setEarlyRefresh(false)
              .setMaxConcurrentLoads(1)
              .setStaleIfError(Duration.ofSeconds(10)));
  private final World world = cluster.world();
  private final SimOrigin origin = cluster.origin();

  @Test
  void hundredDeepCompletesOnOnePermitAndDependsOnItsLeaf() {
    IntStream.range(0, 100).forEach(i -> origin.pages.put("p" + i, List.of("p" + (i + 1))));
    origin.edit("p100");
    assertThat(SimOrigin.versionOf(cluster.get(0, "p0"))).isOne();

    origin.edit("p100");
    world.await(cluster.node(2).invalidate(new Invalidation().tag(SimOrigin.tagOf("p100"))));

    assertThat(SimOrigin.versionOf(cluster.get(1, "p0"))).isEqualTo(2);
    assertThat(cluster.nodes()).allMatch(node -> node.loader().mostRunning() <= 1);
  }

  @Test
  void endlessChainFailsAtItsLimit() {
    IntStream.range(0, 1000).forEach(i -> origin.pages.put("p" + i, List.of("p" + (i + 1))));

    assertThat(world.await(cluster.node(0).get("p0")).cause())
        .hasMessageContaining("more than 256 deep");
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 1", "3, 1", "40, 1", "2, 2", "3, 3", "9, 3"})
  void cycleFailsQuicklyAndIsNamedOnOneNodeOrAcrossThem(int length, int nodes) {
    IntStream.range(0, length)
        .forEach(i -> origin.pages.put("p" + i, List.of("p" + (i + 1) % length)));
    long start = world.now();

    List<Future<Answer>> reads =
        IntStream.range(0, nodes).mapToObj(node -> cluster.node(node).get("p" + node)).toList();
    world.await(Future.join(reads));

    for (Future<Answer> read : reads) {
      assertThat(read.cause())
          .hasMessageMatching(
              "loads wait for each other in a cycle: product \"(p\\d+)\" -> (.* -> )?product \"\\1\"");
    }
    assertThat(world.now() - start).isLessThan(millis(500));
    world.run(seconds(4));
    assertThat(cluster.nodes()).allMatch(node -> node.leftovers().isEmpty());
  }

  @Test
  void batchInWhichOneKeyReadsAnotherGoesOnKeyByKey() {
    origin.takesBatches = true;
    origin.pages.putAll(Map.of("a", List.of("root"), "b", List.of("root")));

    assertThat(world.await(cluster.node(0).warm(List.of("root", "a", "b"))).succeeded()).isTrue();

    assertThat(cluster.redis().entries()).hasSize(3);
  }

  @Test
  void partsOfAPageThatIsBeingWarmedWaitBehindLiveReads() {
    origin.pages.put("page", IntStream.range(0, 20).mapToObj(i -> "part" + i).toList());
    origin.latency = () -> millis(100);
    cluster.node(0).warm(List.of("page"));
    world.run(millis(150));
    long start = world.now();

    cluster.get(0, "live");

    assertThat(world.now() - start).isLessThan(millis(200));
  }

  @Test
  void diamondIsNoCycle() {
    origin.pages.putAll(
        Map.of(
            "top",
            List.of("left", "right"),
            "left",
            List.of("leaf"),
            "right",
            List.of("leaf", "left")));
    origin.latency = () -> millis(400);

    List<Future<Answer>> reads =
        List.of(
            cluster.node(0).get("top"), cluster.node(1).get("right"), cluster.node(2).get("left"));

    assertThat(world.await(Future.all(reads)).succeeded()).isTrue();
    assertThat(origin.loads()).isEqualTo(4);
  }

  @Test
  void parentExpiresWithItsOldestChild() {
    origin.pages.put("page", List.of("old", "new"));
    Stream.of("old", "new").forEach(origin::edit);
    cluster.get(0, "old");
    world.run(seconds(50));

    assertThat(cluster.get(1, "page").copy().stored().lifetime())
        .isBetween(seconds(9.9), seconds(10));
  }

  @ParameterizedTest
  @ValueSource(strings = {"page", "site"})
  void parentOfAStaleChildIsServedStaleOnEveryNodeUntilTheChildsWindowEnds(String key) {
    origin.pages.putAll(Map.of("site", List.of("page"), "page", List.of("part", "absent")));
    letPartGoStale();
    assertThat(cluster.get(0, key).stale()).isTrue();

    origin.failures = 1;
    world.run(seconds(4));
    assertThat(cluster.get(0, key).stale()).isTrue();
    assertThat(cluster.get(1, key).stale()).isTrue();

    world.run(seconds(1.1));
    assertThat(cluster.nodes()).allMatch(node -> world.await(node.get(key)).failed());
  }

  @Test
  void parentOfAStaleChildEndsWithAnInvalidationOfTheChild() {
    origin.pages.put("page", List.of("part"));
    letPartGoStale();
    cluster.get(0, "page");

    origin.failures = 1;
    world.await(cluster.node(2).invalidate("part"));

    assertThat(cluster.nodes()).allMatch(node -> world.await(node.get("page")).failed());
  }

  @Test
  void parentThatIsMadeFromTheStaleChildAgainIsLeftAloneForAWhile() {
    origin.pages.put("page", List.of("part"));
    letPartGoStale();
    cluster.get(0, "page");
    cluster.get(0, "page");
    long loads = origin.loads();

    assertThat(cluster.get(0, "page").stale()).isTrue();

    assertThat(origin.loads()).isEqualTo(loads);
  }

  @Test
  void parentOfAStaleChildIsFreshOnceTheOriginIsBack() {
    origin.pages.put("page", List.of("part"));
    letPartGoStale();
    cluster.get(0, "page");
    origin.edit("part");
    world.run(seconds(1));

    Answer page = cluster.get(0, "page");

    assertThat(page.stale()).isFalse();
    assertThat(SimOrigin.versionOf(page)).isEqualTo(2);
  }

  @Test
  void pageOfAStalePartAnswersNobodyWhoCameAfterThePartsWindow() {
    origin.pages.put("page", List.of("part"));
    origin.edit("part");
    cluster.get(0, "part");
    origin.edit("part");
    world.run(seconds(69));
    origin.failures = 1;
    cluster.get(0, "part");
    origin.failures = 0;
    origin.latency = () -> seconds(3);
    Future<Answer> early = cluster.node(0).get("page");
    world.run(seconds(2));

    assertThat(SimOrigin.versionOf(cluster.get(1, "page"))).isEqualTo(2);

    assertThat(early.result().stale()).isTrue();
  }

  @Test
  void childOfAnEventualCacheStillNeedsTheLease() {
    SimCluster eventual =
        SimCluster.settled(1, Catalog.options().setConsistency(Consistency.EVENTUAL));
    eventual.origin().pages.put("page", List.of("part"));
    eventual.get(0, "part");
    eventual.redis().kill();
    eventual.world().run(seconds(3));
    eventual.origin().edit("part");

    assertThat(SimOrigin.versionOf(eventual.get(0, "part"))).isZero();
    assertThat(SimOrigin.versionOf(eventual.get(0, "page"))).isOne();
  }

  /** It has been expired for half its window, and node 0 has just failed to load it. */
  private void letPartGoStale() {
    origin.edit("part");
    cluster.get(0, "part");
    world.run(seconds(65));
    origin.failures = 1;
    cluster.get(0, "part");
    origin.failures = 0;
  }
}
