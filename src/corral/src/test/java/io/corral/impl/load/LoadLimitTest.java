package io.corral.impl.load;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.value.Answer;
import io.corral.sim.SimCluster;
import io.corral.sim.SimNode;
import io.corral.sim.World;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The load limiter and its timeouts, under a simulated clock. */
class LoadLimitTest {
  private final SimCluster cluster =
      SimCluster.settled(
          1,
          new CacheOptions()
              .setTtl(Duration.ofHours(1))
              .setLoadTimeout(Duration.ofSeconds(1))
              .setMaxConcurrentLoads(2)
              .setMaxWaitQueueSize(3));
  private final SimNode node = cluster.node(0);
  private final World world = cluster.world();

  @Test
  void keysPastThePermitsWaitAndThosePastTheQueueAreRefused() {
    cluster.origin().latency = () -> millis(300);

    List<Future<Answer>> reads = IntStream.range(0, 7).mapToObj(i -> node.get("k" + i)).toList();
    world.await(Future.join(reads));

    assertThat(reads.subList(0, 5)).allMatch(Future::succeeded);
    assertThat(reads.subList(5, 7)).allMatch(read -> codeOf(read) == ErrorCode.OVERLOADED);
    assertThat(node.loader().mostRunning()).isEqualTo(2);
  }

  @Test
  void waitingAndLoadingEachGetTheWholeTimeout() {
    cluster.origin().latency = () -> millis(900);

    List<Future<Answer>> reads = IntStream.range(0, 5).mapToObj(i -> node.get("k" + i)).toList();
    world.await(Future.join(reads));

    assertThat(reads.subList(0, 4)).allMatch(Future::succeeded);
    assertThat(codeOf(reads.get(4))).isEqualTo(ErrorCode.LOAD_TIMEOUT);
    assertThat(cluster.origin().loads()).isEqualTo(4);
    assertThat(node.count(CacheEvent.LOAD_TIMED_OUT)).as("the loader was never called").isZero();
  }

  @Test
  void loadThatTimesOutKeepsItsPermitUntilItReallyEnds() {
    cluster.origin().latency = () -> seconds(3);

    assertThat(codeOf(world.await(node.get("k")))).isEqualTo(ErrorCode.LOAD_TIMEOUT);
    assertThat(node.cache().reader().state().runningLoads()).isOne();
    world.run(seconds(2.1));

    assertThat(node.cache().reader().state().runningLoads()).isZero();
    assertThat(node.count(CacheEvent.LOAD_TIMED_OUT)).isOne();
    assertThat(node.count(CacheEvent.LOAD_ABANDONED)).isZero();
  }

  @Test
  void loaderThatNeverEndsLosesItsPermitAfterSixTimeouts() {
    cluster.origin().latency = () -> seconds(100);
    node.get("k");

    world.run(seconds(5.9));
    assertThat(node.cache().reader().state().runningLoads()).isOne();
    world.run(seconds(0.2));
    assertThat(node.cache().reader().state().runningLoads()).isZero();
    assertThat(node.count(CacheEvent.LOAD_ABANDONED)).isOne();
    world.run(seconds(100));
    assertThat(node.cache().reader().state().runningLoads()).as("released only once").isZero();
  }

  private static ErrorCode codeOf(Future<?> read) {
    return ((CorralException) read.cause()).code();
  }
}
