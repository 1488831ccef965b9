package io.corral.impl.bus;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.coherence.Overlap;
import io.corral.sim.SimCluster;
import io.corral.sim.SimNode;
import io.corral.sim.SimSetup;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PubSubTransportTest {
  private final World world = new World(1);
  private final SimCluster cluster =
      new SimCluster(
          world, new SimSetup(SimCluster.DEFAULTS, Overlap.of(0)), Catalog.options(), true);

  @Test
  void subscriptionThatDiesInSilenceIsReplaced() {
    start(node -> {});

    cluster.node(1).pubSub().dieInSilence();
    world.run(millis(2100));

    assertOnceAndAcked();
  }

  @Test
  void countOfSubscribersIsIgnoredOnceOneThatWasNotCountedHasAnswered() {
    start(node -> node.pubSub().miscount());

    assertOnceAndAcked();
  }

  @Test
  void nodesTalkOnceTheyAreAllowedTo() {
    start(node -> node.pubSub().forbid(true));
    assertThat(loadsOfAStampede("before")).isEqualTo(3);

    cluster.nodes().forEach(node -> node.pubSub().forbid(false));
    world.run(seconds(11));

    assertOnceAndAcked();
  }

  @Test
  void nodeThatMayNotPublishDelaysNobodysMiss() {
    start(node -> {});
    cluster.node(2).pubSub().forbid(true);
    world.run(seconds(1));

    long began = world.now();
    for (int key = 0; key < 20; key++) {
      cluster.get(0, "k" + key);
    }

    assertThat(world.now() - began).isLessThan(millis(500));
  }

  @Property(seed = "1", tries = 100)
  void frameComesBackAsItWasSent(
      @ForAll boolean refusal, @ForAll long a, @ForAll long b, @ForAll byte[] body) {
    Frame frame = new Frame(refusal, a, b, a ^ b, Buffer.buffer(body));

    assertThat(Frame.read(frame.write())).isEqualTo(frame);
    assertThat(Frame.read(frame.write().setByte(0, (byte) 2))).as("a later format").isNull();
    assertThat(Frame.read(frame.write().slice(0, 25))).isNull();
  }

  private void start(Consumer<SimNode> setUp) {
    cluster.usePubSub();
    for (int i = 0; i < 3; i++) {
      setUp.accept(cluster.join(1));
    }
    world.run(cluster.timeToSettle());
  }

  private void assertOnceAndAcked() {
    assertThat(loadsOfAStampede("k")).isOne();
    long began = world.now();
    assertThat(world.await(cluster.node(0).invalidate("k")).succeeded()).isTrue();
    assertThat(world.now() - began).as("simulated time").isLessThan(millis(20));
  }

  private int loadsOfAStampede(String key) {
    cluster.origin().latency = () -> millis(100);
    world.await(Future.all(cluster.nodes().stream().map(node -> node.get(key)).toList()));
    return cluster.origin().loads(key);
  }
}
