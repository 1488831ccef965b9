package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Scopes;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Three nodes that may ride, and that each hold {@code k}. */
final class Stage {
  final SimCluster cluster;
  final Checker checker;

  Stage(SimCluster cluster) {
    this.cluster = cluster;
    checker = new Checker(cluster, List.of("k", "cold"));
    Stream.of("k", "cold").forEach(cluster.origin()::edit);
    cluster.nodes().forEach(node -> read(node, "k"));
  }

  SimNode node(int index) {
    return cluster.node(index);
  }

  void run(long duration) {
    cluster.world().run(duration);
  }

  void read(SimNode node, String key) {
    cluster.world().await(checker.read(node, key));
  }

  /** By its tag, so that its entry stays in Redis. */
  Future<Void> editByTag(SimNode writer, String key) {
    return checker.edit(writer, key, Checker.By.TAG, /* soft= */ false);
  }

  /** Starts a write of {@code k}, and reads the key all the while until it has committed. */
  void writeSlowly(long request, long reply) {
    World world = cluster.world();
    long commitAt = world.now() + request;
    cluster.origin().latency = () -> request;
    node(0).update("k");
    cluster.origin().latency = () -> world.now() == commitAt ? reply : millis(5);
    world.repeat(millis(500), commitAt - millis(100), () -> checker.read(node(1), "k"));
    run(seconds(1));
  }

  void invalidateOthers(SimNode writer, int count) {
    writer.coherence().invalidate(LongStream.range(100, 100 + count).map(Scopes::mix).toArray());
  }

  void cutOff(SimNode node) {
    cluster.bus().filters().add((from, to, message) -> from == node.id() || to == node.id());
  }

  /** Takes Redis from every node, and returns a newcomer that they cannot hear. */
  SimNode strand(SimLink.State state) {
    return strand(state, cluster.setup());
  }

  SimNode strand(SimLink.State state, SimSetup setup) {
    run(millis(10));
    cluster.nodes().forEach(node -> node.link().set(state));
    run(millis(10));
    return joinUnheard(setup);
  }

  SimNode joinUnheard(SimSetup setup) {
    SimNode newcomer = cluster.join(setup, 1);
    cutOff(newcomer);
    return newcomer;
  }

  /** Returns the old primary, to which DNS goes on leading some nodes for a while. */
  SimRedis moveAddress(SimRedis.Snapshot data, long lag, int... lagging) {
    SimRedis old = cluster.redis();
    cluster.promote(data);
    IntStream.of(lagging).forEach(index -> node(index).link().misdirect(old, lag, 1));
    return old;
  }

  /** Invalidates other keys, one at a time, so that every node keeps up. */
  void flood(SimNode writer, int count) {
    for (int key = 0; key < count; key++) {
      cluster.world().await(writer.coherence().invalidate(new long[] {Scopes.mix(100L + key)}));
    }
  }

  void editBehindTheBackOf(SimNode node) {
    node.link().set(SimLink.State.SILENT);
    cutOff(node);
    editByTag(node(0), "k");
    run(seconds(3));
  }

  void deafen(SimNode node) {
    cluster
        .bus()
        .filters()
        .add((from, to, message) -> to == node.id() && message instanceof Records);
  }

  void untilNextSync(SimNode node) {
    for (long sent = node.link().syncsSent(); node.link().syncsSent() == sent; ) {
      run(millis(0.5));
    }
  }

  /** Between two syncs of a node, has {@code cold} loaded after records that it has missed. */
  void loadAheadOf(SimNode behind) {
    untilNextSync(behind);
    run(millis(10));
    deafen(behind);
    invalidateOthers(node(0), 4);
    run(millis(10));
    read(node(0), "cold");
  }
}
