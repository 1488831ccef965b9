package io.corral.impl.read;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Invalidation;
import io.corral.Source;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Loaded;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.World;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stale windows and soft invalidation, under a simulated clock. */
class StaleWindowsTest {
  private final CacheOptions options =
      new CacheOptions().setTtl(Duration.ofSeconds(60)).setJitter(0).setEarlyRefresh(false);
  private SimCluster cluster;
  private World world;
  private SimOrigin origin;

  @Test
  void expiredValueAnswersAtOnceEverywhereWhileOneRefreshRuns() {
    start(options.setStaleWhileRevalidate(Duration.ofSeconds(30)));
    origin.latency = () -> seconds(2);
    world.run(seconds(61));

    for (int step = 0; step < 30; step++) {
      long start = world.now();
      Answer answer = cluster.get(step % 3, "k");
      assertThat(answer.stale()).isTrue();
      assertThat(SimOrigin.versionOf(answer)).isOne();
      assertThat(world.now() - start).as("node 2 has it only from Redis").isLessThan(millis(10));
      world.run(millis(50));
    }
    world.run(seconds(1));

    assertThat(cluster.nodes()).allMatch(node -> node.hit("k") != null);
    assertThat(origin.loads()).isEqualTo(2);
  }

  @Test
  void pastItsWindowAValueIsWaitedFor() {
    start(options.setStaleWhileRevalidate(Duration.ofSeconds(30)));
    world.run(seconds(90));

    assertThat(cluster.get(0, "k").source()).isEqualTo(Source.ORIGIN);
  }

  @Test
  void staleIfErrorEndsExactlyAtItsLimitAndTheOriginIsRetriedWithBackoff() {
    start(options.setStaleIfError(Duration.ofSeconds(100)));
    long end = world.now() + seconds(160);
    origin.failures = 1;
    world.run(seconds(61));

    for (int read = 0; world.now() < end - millis(50); read++) {
      assertThat(cluster.get(read % 3, "k").stale()).isTrue();
      world.run(millis(10));
    }
    assertThat(origin.loads())
        .as("for 9,000 reads, each node tries about every 5 s")
        .isBetween(20, 90);
    world.run(end - world.now());

    assertThat(cluster.nodes()).allMatch(node -> world.await(node.get("k")).failed());
  }

  @Test
  void staleIfErrorAloneWaitsForALoadThatWorks() {
    start(options.setStaleIfError(Duration.ofSeconds(100)));
    world.run(seconds(61));

    assertThat(SimOrigin.versionOf(cluster.get(2, "k"))).isEqualTo(2);
  }

  @Test
  void staleIfErrorAlsoCoversALoadThatTimesOutOrIsRefused() {
    start(
        options
            .setStaleIfError(Duration.ofSeconds(100))
            .setMaxConcurrentLoads(1)
            .setMaxWaitQueueSize(0));
    origin.latency = () -> seconds(30);
    world.run(seconds(61));

    assertThat(cluster.get(0, "k").stale()).isTrue();
    assertThat(cluster.node(0).count(CacheEvent.LOAD_TIMED_OUT)).isOne();
    world.run(seconds(1));
    assertThat(cluster.get(0, "k").stale()).as("its one permit is still taken").isTrue();
    assertThat(origin.loads()).isEqualTo(2);
  }

  @Test
  void afterABackgroundRefreshFailsReadsAndRefreshesGoOn() {
    start(options.setStaleWhileRevalidate(Duration.ofSeconds(30)));
    origin.failures = 1;
    world.run(seconds(61));
    for (int read = 0; read < 20; read++) {
      assertThat(cluster.get(0, "k").stale()).isTrue();
      world.run(millis(5));
    }
    assertThat(origin.loads()).isEqualTo(2);

    origin.failures = 0;
    world.run(seconds(1));
    cluster.get(0, "k");
    world.run(millis(50));

    assertThat(SimOrigin.versionOf(cluster.get(0, "k"))).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void refreshThatCannotBeStoredStillEndsTheOldValue(boolean noStore) {
    start(options.setStaleWhileRevalidate(Duration.ofHours(1)));
    origin.notes = (key, row) -> new Loaded(row, List.of(), Duration.ZERO, noStore, null);
    world.run(seconds(61));

    Stream.of(0, 1).forEach(node -> cluster.get(node, "k"));
    world.run(millis(100));

    assertThat(Stream.of(0, 1, 2).map(node -> SimOrigin.versionOf(cluster.get(node, "k"))))
        .containsOnly(2);
  }

  @Test
  void refreshOfAPageWaitsForItsStalePartsToBeRefreshed() {
    start(options.setStaleWhileRevalidate(Duration.ofHours(1)));
    origin.pages.put("page", List.of("k"));
    cluster.get(0, "page");
    world.run(seconds(61));

    assertThat(cluster.get(0, "page").stale()).isTrue();
    world.run(millis(100));

    assertThat(cluster.get(0, "page").stale()).isFalse();
    assertThat(origin.loads("page")).isEqualTo(2);
  }

  @Test
  void pageWhosePartIsFailingBacksOffToo() {
    start(options.setStaleIfError(Duration.ofHours(1)));
    origin.pages.put("page", List.of("k"));
    cluster.get(0, "page");
    world.run(seconds(61));
    origin.failures = 1;
    cluster.get(0, "k");
    origin.failures = 0;

    assertThat(IntStream.range(0, 20).mapToObj(read -> cluster.get(0, "page").stale()))
        .containsOnly(true);

    assertThat(origin.loads("page")).isEqualTo(2);
  }

  @Test
  void neitherWindowRevivesAnInvalidatedValueOrServesWithoutALease() {
    start(
        options.setStaleWhileRevalidate(Duration.ofHours(1)).setStaleIfError(Duration.ofHours(1)));
    origin.failures = 1;
    world.run(seconds(61));
    cluster.node(1).link().set(SimLink.State.REFUSED);
    world.run(seconds(2));
    assertThat(world.await(cluster.node(1).get("k")).failed()).isTrue();

    world.await(cluster.node(0).invalidate(new Invalidation().tag(SimOrigin.tagOf("k"))));

    assertThat(cluster.nodes()).allMatch(node -> world.await(node.get("k")).failed());
  }

  @Test
  void softInvalidationStartsTheWindowsOnceHoweverOftenItIsRepeated() {
    start(options.setStaleIfError(Duration.ofSeconds(10)));
    origin.failures = 1;
    for (int repeat = 0; repeat < 9; repeat++) {
      world.await(cluster.node(0).invalidate(new Invalidation().key(SimNode.CACHE, "k").soft()));
      assertThat(cluster.get(0, "k").stale()).isTrue();
      world.run(seconds(1));
    }
    assertThat(cluster.get(2, "k").stale()).as("first seen now, in Redis").isTrue();

    world.run(seconds(1));

    assertThat(cluster.nodes()).allMatch(node -> world.await(node.get("k")).failed());
  }

  @Test
  void softInvalidationWithoutAWindowIsAPlainOne() {
    start(options);

    world.await(cluster.node(0).invalidate(new Invalidation().tag(SimOrigin.tagOf("k")).soft()));

    assertThat(Stream.of(0, 1, 2).map(node -> SimOrigin.versionOf(cluster.get(node, "k"))))
        .containsOnly(2);
  }

  /** Two of three nodes hold v1, and the origin has v2. */
  private void start(CacheOptions with) {
    cluster = SimCluster.settled(3, with);
    world = cluster.world();
    origin = cluster.origin();
    origin.edit("k");
    cluster.get(0, "k");
    cluster.get(1, "k");
    origin.edit("k");
  }
}
