package io.corral.impl.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.Mode;
import io.corral.WriteMode;
import io.corral.WriterOptions;
import io.corral.impl.tier.PeerTier;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.SimWrites;
import io.corral.sim.World;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rules 19 and 20, on the simulated cluster. */
class WriteBehindTest {
  private final CacheOptions options =
      new CacheOptions()
          .setTtl(Duration.ofHours(1))
          .setWriter(new WriterOptions().setMode(WriteMode.BEHIND).setMaxBacklog(1000));
  private final SimCluster cluster = SimCluster.settled(3, options);
  private final World world = cluster.world();
  private final SimOrigin origin = cluster.origin();
  private final SimWrites writes = cluster.writes();

  @Test
  void queuedWriteIsReadAfterAnInvalidationAndInBypass() {
    writes.fails = change -> true;
    put("k");

    world.await(cluster.node(1).invalidate(new Invalidation().cache(SimNode.CACHE)));
    assertThat(versionOn(2, "k")).isOne();
    world.await(cluster.node(1).modes().set(SimNode.CACHE, Mode.BYPASS));
    assertThat(versionOn(2, "k")).isOne();
    assertThat(origin.loads()).isZero();
  }

  @Test
  void writtenValueStaysCachedOnceItIsDelivered() {
    put("k");
    world.run(World.seconds(3));

    assertThat(origin.version("k")).isOne();
    assertThat(versionOn(1, "k")).isOne();
    assertThat(origin.loads()).isZero();
  }

  @Test
  void nodeWhoseOptionsHaveNoWriterReadsQueuedWritesToo() {
    SimNode reader = cluster.join(new CacheOptions().setTtl(Duration.ofHours(1)));
    world.await(reader.ready());
    assertThat(versionOn(3, "k")).isZero();

    writes.fails = change -> true;
    put("k");
    world.await(reader.invalidate("k"));

    assertThat(versionOn(3, "k")).isOne();
  }

  @Test
  void nodeWithoutAWriterThatHasHeardOfAQueuedWriteLoadsNothingWithoutRedis() {
    SimNode reader = cluster.join(new CacheOptions().setTtl(Duration.ofHours(1)));
    world.await(reader.ready());
    cluster.get(3, "other");
    writes.fails = change -> true;
    put("k");

    reader.link().set(SimLink.State.REFUSED);
    cluster.bus().filters().add((from, to, message) -> message instanceof PeerTier.Wanted);
    assertThat(codeOf(world.await(reader.get("k")))).isEqualTo(ErrorCode.LOAD_FAILED);
    world.run(World.seconds(5));
    assertThat(codeOf(world.await(reader.get("k")))).isEqualTo(ErrorCode.LOAD_FAILED);
  }

  @Test
  void withoutRedisWritesAndMissesFail() {
    cluster.node(0).link().set(SimLink.State.REFUSED);

    assertThat(codeOf(world.await(cluster.node(0).put("k")))).isEqualTo(ErrorCode.WRITE_FAILED);
    assertThat(codeOf(world.await(cluster.node(0).get("k")))).isEqualTo(ErrorCode.LOAD_FAILED);
    assertThat(origin.loads()).isZero();
  }

  @Test
  void burstOnOneKeyIsDeliveredAsItsFirstAndLastWrite() {
    world.await(
        Future.all(IntStream.range(0, 50).mapToObj(i -> cluster.node(0).put("k")).toList()));
    world.run(World.seconds(3));

    assertThat(origin.version("k")).isEqualTo(50);
    assertThat(writes.batches()).hasSize(2);
  }

  @Test
  void writesPastTheBoundAreOverloadedAndTheRestGoInBatches() {
    writes.fails = change -> true;
    putMany(1000);
    assertThat(codeOf(world.await(cluster.node(1).put("more")))).isEqualTo(ErrorCode.OVERLOADED);

    writes.fails = change -> false;
    world.run(World.seconds(6));
    assertThat(writes.state().writes()).isZero();
    assertThat(writes.batches()).hasSizeLessThan(40).allMatch(batch -> batch.size() <= 100);
  }

  @ParameterizedTest
  @CsvSource({"1, 20", "300, 310"})
  void failingOriginIsTriedAgainWithinFiveSecondsAndNotHammered(int queued, int mostCalls) {
    writes.fails = change -> true;
    cluster.node(1).stop();
    cluster.node(2).stop();
    putMany(queued);
    world.run(World.seconds(60));

    List<Long> times = writes.callTimes();
    assertThat(times).hasSizeBetween(12, mostCalls);
    for (int i = 1; i < times.size(); i++) {
      assertThat(times.get(i) - times.get(i - 1)).isLessThan(World.seconds(5.3));
    }
  }

  @Test
  void writesThatKeepFailingDelayAnotherByAboutOnePause() {
    writes.fails = change -> change.key().startsWith("k");
    putMany(20);
    world.run(World.seconds(100));

    put("healthy");
    world.run(World.seconds(11));
    assertThat(origin.version("healthy")).isOne();
  }

  @Test
  void someNodeShowsTroubleWhileTheLeaseOnAFailingWriteChangesHands() {
    failSlowly();

    Set<SimNode> drainers = new HashSet<>();
    for (int look = 0; look < 600; look++) {
      assertThat(troubles()).as("look %d", look).contains("the origin is in trouble");
      cluster.nodes().stream()
          .filter(node -> node.writes().trouble() != null)
          .forEach(drainers::add);
      world.run(World.millis(100));
    }
    assertThat(drainers).hasSizeGreaterThan(1);
  }

  @Test
  void troubleEndsOnEveryNodeWithTheFailuresThoughTheQueueNeverEmpties() {
    failSlowly();
    world.run(World.seconds(60));

    writes.fails = change -> false;
    for (int i = 0; i < 60; i++) {
      put("more" + i);
      world.run(World.millis(250));
      assertThat(writes.state().writes()).isPositive();
    }
    assertThat(troubles()).isEmpty();
  }

  @Test
  void troubleWithRedisEndsWhenItAnswersThoughAnotherNodeDrains() {
    cluster.node(1).link().set(SimLink.State.REFUSED);
    origin.latency = () -> World.seconds(12);
    put("k");
    world.run(World.seconds(1));
    assertThat(cluster.node(1).writes().trouble()).isNotNull();

    cluster.node(1).link().set(SimLink.State.UP);
    world.run(World.seconds(2));
    assertThat(writes.state().writes()).isOne();
    assertThat(cluster.node(1).writes().trouble()).isNull();
    assertThat(troubles()).singleElement().asString().endsWith("has not answered");
  }

  @Test
  void nodeThatIsAboutToStopDoesNotWaitOutItsPause() {
    cluster.node(1).stop();
    cluster.node(2).stop();
    writes.fails = change -> true;
    put("k");
    world.run(World.seconds(18));

    writes.fails = change -> false;
    cluster.node(0).writes().hurry();
    assertThat(cluster.node(0).writes().isIdle()).isFalse();
    world.run(World.millis(100));
    assertThat(origin.version("k")).isOne();
  }

  @Test
  void rejectedWriteAloneBecomesADeadLetterAndIsReadUntilItIsDiscarded() {
    writes.rejects = change -> change.key().equals("k42");
    putMany(200);
    world.run(World.seconds(2));

    assertThat(writes.state().writes()).isZero();
    assertThat(letters()).containsExactly("k42");
    world.await(cluster.node(0).invalidate("k42"));
    assertThat(versionOn(1, "k42")).isOne();

    assertThat(world.await(cluster.node(2).writes().letters().discard(null)).result()).isOne();
    assertThat(versionOn(1, "k42")).isZero();
  }

  @Test
  void retryOfAllEndsThoughTheOriginRejectsThemAgain() {
    writes.rejects = change -> true;
    putMany(250);
    world.run(World.seconds(30));
    assertThat(world.await(cluster.node(0).writes().letters().retry(null)).result()).isEqualTo(250);

    world.run(World.seconds(30));
    writes.rejects = change -> false;
    world.await(cluster.node(0).writes().letters().retry(null));
    world.run(World.seconds(3));
    assertThat(writes.state()).isEqualTo(WriteQueue.State.EMPTY);
    assertThat(origin.version("k249")).isOne();
  }

  @Test
  void writesThatAlwaysFailTheirBatchHoldUpNoOtherKeyForGood() {
    writes.fails = change -> Set.of("k0", "k1", "k57").contains(change.key());
    putMany(100);
    world.run(World.seconds(30));

    assertThat(writes.state().writes()).isEqualTo(3);
  }

  @Test
  void anotherNodeRepeatsTheWriteOfAFrozenOneBeforeItGoesOn() {
    origin.latency = () -> World.seconds(8);
    put("k");
    world.run(World.millis(300));
    origin.latency = () -> World.millis(5);
    SimNode other = freezeDrainer();
    world.await(other.put("k"));
    world.run(World.seconds(10));

    assertThat(origin.version("k")).isEqualTo(2);
    List<String> ids = writes.batches().stream().map(batch -> batch.get(0).id()).toList();
    assertThat(ids).hasSize(3).isSorted();
    assertThat(ids.get(1)).isEqualTo(ids.get(0));
  }

  @Test
  void slowWriterKeepsItsLease() {
    origin.latency = () -> World.seconds(12);
    put("k");
    world.run(World.seconds(30));

    assertThat(writes.batches()).hasSize(1);
    assertThat(writes.state().writes()).isZero();
  }

  @Test
  void writeWhoseNodeDiedBeforeItInvalidatedIsAnnouncedByTheDrainer() {
    assertThat(versionOn(1, "k")).isZero();
    cluster.node(0).put("k");
    cluster.node(0).loop().crash();
    world.run(World.seconds(5));

    assertThat(versionOn(1, "k")).isOne();
  }

  @Test
  void readWaitsForTheWriteOfAnotherVersionToReachTheOrigin() {
    world.await(cluster.join(new CacheOptions(options).setVersion(2)).ready());
    put("k");

    assertThat(versionOn(3, "k")).isOne();
    assertThat(origin.loads("k")).isOne();
  }

  /** Returns once the first call has failed. */
  private void failSlowly() {
    origin.latency = () -> World.seconds(1);
    writes.fails = change -> true;
    put("k");
    world.run(World.seconds(3));
  }

  private List<String> troubles() {
    return cluster.nodes().stream()
        .map(node -> node.writes().trouble())
        .filter(Objects::nonNull)
        .toList();
  }

  /** Returns a node that is still running. */
  private SimNode freezeDrainer() {
    Map<Boolean, List<SimNode>> idle =
        cluster.nodes().stream().collect(Collectors.partitioningBy(node -> node.writes().isIdle()));
    assertThat(idle.get(false)).hasSize(1);
    idle.get(false).get(0).loop().freeze();
    return idle.get(true).get(0);
  }

  private void put(String key) {
    assertThat(world.await(cluster.node(0).put(key)).cause()).isNull();
  }

  private void putMany(int count) {
    List<Future<Integer>> puts =
        IntStream.range(0, count).mapToObj(i -> cluster.node(0).put("k" + i)).toList();
    assertThat(world.await(Future.all(puts)).cause()).isNull();
  }

  private List<String> letters() {
    return writes.queue().letters(Place.START).result().stream()
        .map(letter -> letter.change().key())
        .toList();
  }

  private int versionOn(int node, String key) {
    return SimOrigin.versionOf(cluster.get(node, key));
  }

  private static ErrorCode codeOf(Future<?> failed) {
    return ((CorralException) failed.cause()).code();
  }
}
