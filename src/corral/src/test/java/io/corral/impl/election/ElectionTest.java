package io.corral.impl.election;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Source;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Loaded;
import io.corral.sim.SimCluster;
import io.corral.sim.SimOrigin;
import io.corral.sim.World;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One load a key, under a simulated clock. */
class ElectionTest {
  private final SimCluster cluster =
      SimCluster.settled(
          4, new CacheOptions().setTtl(Duration.ofHours(1)).setLoadTimeout(Duration.ofMinutes(1)));
  private final World world = cluster.world();
  private final SimOrigin origin = cluster.origin();

  @ParameterizedTest
  @ValueSource(ints = {1, 50, 2500, 45_000})
  void stampedeCostsOneLoadHoweverSlowTheLoader(int loadMillis) {
    origin.edit("k");
    origin.latency = () -> millis(loadMillis);
    long start = world.now();

    List<Future<Answer>> reads = new ArrayList<>();
    for (int caller = 0; caller < 100; caller++) {
      reads.addAll(readEverywhere());
    }
    world.await(Future.all(reads));

    assertThat(origin.loads()).isOne();
    assertThat(reads).allMatch(read -> SimOrigin.versionOf(read.result()) == 1);
    assertThat(world.now() - start).as("nobody polls").isLessThan(millis(loadMillis + 20));
  }

  @Test
  void callerThatComesLateInASlowLoadStillFollowsIt() {
    origin.latency = () -> seconds(20);
    cluster.node(0).get("k");
    world.run(seconds(15));

    assertThat(cluster.get(1, "k").source()).isEqualTo(Source.PEER);
    assertThat(origin.loads()).isOne();
    assertThat(cluster.node(1).count(CacheEvent.PREVENTED_STAMPEDE)).isOne();
  }

  @Test
  void failureReachesAllWhoWaitedAndIsNotCached() {
    origin.latency = () -> millis(100);
    origin.failures = 1;

    List<Future<Answer>> reads = readEverywhere();
    world.await(Future.join(reads));

    assertThat(reads)
        .allMatch(read -> ((CorralException) read.cause()).code() == ErrorCode.LOAD_FAILED);
    assertThat(origin.loads()).isOne();
    assertThat(
            cluster.nodes().stream().mapToLong(n -> n.count(CacheEvent.PREVENTED_STAMPEDE)).sum())
        .isEqualTo(3);
    origin.failures = 0;
    assertThat(cluster.get(0, "k").source()).isEqualTo(Source.ORIGIN);
  }

  @Test
  void readThatCameAfterAnInvalidationDoesNotShareTheFailureOfTheLoadBeforeIt() {
    origin.latency = () -> seconds(100);
    Future<Answer> early = cluster.node(0).get("k");
    world.run(seconds(1));
    origin.latency = () -> millis(5);
    origin.edit("k");
    world.await(cluster.node(1).invalidate("k"));

    List<Future<Answer>> later = readEverywhere();
    world.await(Future.all(later));

    assertThat(early.failed()).isTrue();
    assertThat(later).allMatch(read -> SimOrigin.versionOf(read.result()) == 1);
  }

  @Test
  void resultThatIsNotStoredReachesAFollowerBetweenTwoFetches() {
    origin.notes = (key, row) -> new Loaded(row, List.of(), Duration.ZERO, false, null);

    for (int step = 0; step < 100; step++) {
      long latency = millis(995 + 0.1 * step);
      origin.latency = () -> latency;
      world.await(Future.all(readEverywhere()));
      world.run(millis(10));
    }

    assertThat(origin.loads()).isEqualTo(100);
  }

  @Test
  void afterAResultThatIsNotStoredTheNextAskerGoesOnAtOnce() {
    origin.notes = (key, row) -> new Loaded(row, List.of(), Duration.ZERO, false, null);
    origin.edit("k");

    for (int asker = 0; asker < 8; asker++) {
      long start = world.now();
      assertThat(cluster.get(asker % 4, "k").source()).isEqualTo(Source.ORIGIN);
      assertThat(world.now() - start).isLessThan(millis(30));
    }
  }

  @Test
  void noStoreAnswersItsOwnCallerAndTheOthersLoadInParallel() {
    origin.notes = (key, row) -> new Loaded(row, List.of(), null, true, null);
    origin.latency = () -> millis(300);
    long start = world.now();

    List<Future<Answer>> reads = new ArrayList<>(readEverywhere());
    reads.addAll(readEverywhere());
    world.await(Future.all(reads));

    assertThat(origin.loads()).isEqualTo(8);
    assertThat(reads.stream().map(read -> read.result().copy())).doesNotHaveDuplicates();
    assertThat(world.now() - start).isLessThan(millis(700));
    assertThat(cluster.redis().entries()).isEmpty();
  }

  @Test
  void keyThatIsInvalidatedWithoutPauseStillAnswers() {
    origin.latency = () -> millis(100);
    List<Future<Answer>> reads = new ArrayList<>();

    for (int step = 0; step < 200; step++) {
      cluster.node(0).invalidate("k");
      reads.addAll(readEverywhere());
      world.run(millis(10));
    }

    assertThat(reads.subList(0, 4 * 160)).allMatch(Future::succeeded);
  }

  @Test
  void nodeThatCannotReachAnyOtherLoadsForItself() {
    cluster.bus().filters().add((from, to, message) -> true);
    long start = world.now();

    world.await(
        Future.all(IntStream.range(0, 20).mapToObj(i -> cluster.node(0).get("k" + i)).toList()));

    assertThat(origin.loads()).isEqualTo(20);
    assertThat(world.now() - start).as("two silent arbiters").isLessThan(millis(1100));
  }

  @Test
  void slotOfALeaderWhoseReleaseWasLostEndsByItself() {
    cluster
        .bus()
        .filters()
        .add(
            (from, to, message) ->
                message instanceof Ballot.Petitions petitions
                    && petitions.all().get(0) instanceof Petition.Release);
    IntStream.range(0, 20).forEach(i -> cluster.get(0, "k" + i));
    assertThat(cluster.nodes()).anyMatch(node -> node.election().size() > 0);

    world.run(seconds(7));

    assertThat(cluster.nodes()).allMatch(node -> node.election().size() == 0);
  }

  private List<Future<Answer>> readEverywhere() {
    return cluster.nodes().stream().map(node -> node.get("k")).toList();
  }
}
