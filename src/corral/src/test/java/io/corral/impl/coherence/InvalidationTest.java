package io.corral.impl.coherence;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.value.Answer;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When an invalidation succeeds, under a simulated clock. */
class InvalidationTest {
  private final SimCluster cluster = SimCluster.settled(3, Catalog.options());
  private final World world = cluster.world();
  private final SimNode writer = cluster.node(0);

  @BeforeEach
  void fill() {
    cluster.origin().edit("k");
    IntStream.range(0, 3).forEach(node -> cluster.get(node, "k"));
    cluster.origin().edit("k");
  }

  @Test
  void succeedsAsSoonAsEveryNodeHasAcked() {
    assertThat(timeToConfirm()).isLessThan(millis(10));
    assertThat(cluster.nodes()).allMatch(node -> node.hit("k") == null);
  }

  @Test
  void waitsOutTheLeaseOfAFrozenNodeWhichServesNothingOldWhenItWakes() {
    SimNode frozen = cluster.node(1);
    frozen.loop().freeze();

    assertThat(timeToConfirm()).isBetween(seconds(1.7), seconds(2.1));

    List<Future<Answer>> first = new ArrayList<>();
    frozen.loop().thaw(() -> first.add(frozen.get("k")));
    assertThat(SimOrigin.versionOf(world.await(first.get(0)).result())).isEqualTo(2);
  }

  @Test
  void nodeThatMissedTheOneMessageServesNothingOldOnceItHasSucceeded() {
    long deaf = cluster.node(1).id();
    cluster.bus().filters().add((from, to, message) -> to == deaf && message instanceof Records);

    assertThat(timeToConfirm()).as("its next syncs stand in for the ack").isLessThan(seconds(1));
    assertThat(SimOrigin.versionOf(cluster.get(1, "k"))).isEqualTo(2);
  }

  @Test
  void doesNotWaitForANodeThatLeavesMeanwhile() {
    cluster
        .bus()
        .filters()
        .add((from, to, message) -> message instanceof Records && to == cluster.node(1).id());
    world.after(millis(20), cluster.node(1)::stop);

    assertThat(timeToConfirm()).isLessThan(millis(30));
  }

  @Test
  void concurrentInvalidationsShareACallAndARecord() {
    world.await(Future.all(Stream.generate(() -> writer.invalidate("k")).limit(100).toList()));

    assertThat(writer.coherence().view().pos()).isEqualTo(2);
  }

  @Test
  void thatCannotBeLoggedFailsDropsLocalCopiesAndIsRetried() {
    writer.link().set(SimLink.State.REFUSED);

    Future<Void> failed = world.await(writer.invalidate("k"));
    world.run(millis(10));

    assertThat(((CorralException) failed.cause()).code()).isEqualTo(ErrorCode.UNCONFIRMED);
    assertThat(cluster.nodes())
        .allMatch(node -> node.hit("k") == null && node.coherence().view().pos() == 0);
    writer.link().set(SimLink.State.UP);
    world.run(seconds(1));
    assertThat(SimOrigin.versionOf(cluster.get(1, "k"))).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"UP", "REFUSED"})
  void overflowCollapsesToOneRecordThatCoversEverything(SimLink.State link) {
    writer.link().set(link);
    for (int call = 0; call < 3; call++) {
      writer
          .coherence()
          .invalidate(LongStream.range(call * 100_000 + 100, (call + 1) * 100_000 + 100).toArray());
    }
    assertThat(writer.coherence().unlogged()).isLessThanOrEqualTo(1);

    writer.link().set(SimLink.State.UP);
    world.run(seconds(5));

    assertThat(writer.coherence().view().pos()).isLessThan(250_000);
    assertThat(SimOrigin.versionOf(cluster.get(1, "k"))).isEqualTo(2);
  }

  private long timeToConfirm() {
    long start = world.now();
    assertThat(world.await(writer.invalidate("k")).succeeded()).isTrue();
    return world.now() - start;
  }
}
