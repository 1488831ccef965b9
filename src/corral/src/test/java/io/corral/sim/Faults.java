package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.Mode;
import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.mode.ModeTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Everything that can go wrong in a run. Each run draws its own few kinds, so that rare
 * combinations come up many times in some runs rather than never in all.
 */
final class Faults {
  private static final int MOST_NODES = 5;

  private final SimCluster cluster;
  private final World world;
  private final Checker checker;
  private final List<Runnable> kinds = new ArrayList<>();
  private final Repairs repairs;
  private final Rollout rollout;
  private final RedisFaults redis;

  Faults(SimCluster cluster, Checker checker) {
    this.cluster = cluster;
    this.world = cluster.world();
    this.checker = checker;
    this.repairs = new Repairs(world);
    this.rollout = new Rollout(cluster);
    this.redis = new RedisFaults(cluster, repairs, rollout);
    List<Runnable> all =
        List.of(
            this::troubleBus,
            this::partitionBus,
            this::loseRecords,
            this::troubleLinks,
            this::troubleLinks,
            this::isolate,
            this::strand,
            this::freeze,
            this::crash,
            this::leave,
            this::join,
            this::flood,
            this::throwTheSwitch,
            this::bypass,
            this::failDials,
            this::loseZone,
            redis::flush,
            redis::evict,
            redis::restart,
            redis::rollBackEntries,
            redis::backUp,
            redis::demoteAndPromote,
            redis::failOver,
            redis::failOver);
    for (int count = 2 + world.random().nextInt(6); count > 0; count--) {
      kinds.add(world.pick(all));
    }
    if (cluster.usesPubSub()) {
      kinds.add(world.pick(List.<Runnable>of(this::loseSubscriptions, this::forbidPubSub)));
    }
    if (rollout.isMixed()) {
      kinds.add(this::leave);
    }
  }

  /** Starts one fault. Those that last are repaired by {@link #lastRepair}. */
  void inject() {
    if (world.chance(0.5)) {
      redis.takeSnapshot();
    }
    world.pick(kinds).run();
  }

  long lastRepair() {
    return repairs.last();
  }

  private void troubleBus() {
    double odds = world.random().nextDouble(0.5);
    cluster.bus().setTrouble(odds);
    lasting(
        "the bus loses, delays and repeats " + Math.round(100 * odds) + "% of messages",
        () -> cluster.bus().setTrouble(0));
  }

  private void partitionBus() {
    List<SimNode> side = someNodes();
    Set<Long> ids = idsOf(side);
    boolean oneWay = world.chance(0.3);
    filter(
        side + (oneWay ? " hear no other node" : " are cut off from the other nodes"),
        (from, to, message) ->
            ids.contains(from) != ids.contains(to) && (!oneWay || ids.contains(to)));
  }

  private void loseRecords() {
    List<SimNode> deaf = someNodes();
    Set<Long> ids = idsOf(deaf);
    filter(
        deaf + " miss every invalidation",
        (from, to, message) -> message instanceof Records && ids.contains(to));
  }

  private void loseSubscriptions() {
    List<SimNode> nodes = someNodes();
    world.note("FAULT %s lose their subscriptions in silence", nodes);
    nodes.forEach(node -> node.pubSub().dieInSilence());
  }

  private void forbidPubSub() {
    List<SimNode> nodes = someNodes();
    nodes.forEach(node -> node.pubSub().forbid(true));
    lasting(nodes + " may not publish", () -> nodes.forEach(node -> node.pubSub().forbid(false)));
  }

  private void troubleLinks() {
    List<SimLink.State> states = List.of(SimLink.State.values());
    cutLinks(someNodes(), world.pick(states.subList(1, states.size())));
  }

  /** Some nodes keep each other, and lose everything else. */
  private void isolate() {
    List<SimNode> side = someNodes();
    Set<Long> ids = idsOf(side);
    cutLinks(side, SimLink.State.SILENT);
    filter(
        side + " are cut off from the other nodes",
        (from, to, message) -> ids.contains(from) != ids.contains(to));
  }

  /**
   * Every node loses Redis, which may be flushed, and a newcomer that they cannot hear finds it.
   */
  private void strand() {
    List<SimNode> stranded = cluster.alive();
    Set<Long> ids = idsOf(stranded);
    cutLinks(stranded, world.pick(List.of(SimLink.State.SILENT, SimLink.State.DEAF)));
    filter(
        stranded + " are cut off from newcomers",
        (from, to, message) -> ids.contains(from) != ids.contains(to));
    if (world.chance(0.4)) {
      redis.flush();
    }
    join();
  }

  /** Some nodes go on alone, and the rest start again where Redis is now, which may be empty. */
  private void loseZone() {
    List<SimNode> lost = cluster.alive().stream().filter(node -> world.chance(0.4)).toList();
    world.note("FAULT %s crash", lost);
    lost.forEach(node -> node.loop().crash());
    if (cluster.alive().isEmpty()) {
      join();
    } else {
      strand();
    }
    lost.forEach(node -> join());
  }

  private void failDials() {
    List<SimNode> nodes = someNodes();
    nodes.forEach(node -> node.link().failDials(true));
    lasting(
        nodes + " can make no new connections to Redis",
        () -> nodes.forEach(node -> node.link().failDials(false)));
  }

  private void cutLinks(List<SimNode> nodes, SimLink.State state) {
    nodes.forEach(node -> node.link().set(state));
    lasting(
        nodes + " find Redis " + state,
        () -> nodes.forEach(node -> node.link().set(SimLink.State.UP)));
  }

  private void freeze() {
    SimNode node = world.pick(cluster.alive());
    node.loop().freeze();
    lasting(node + " is frozen", () -> node.loop().thaw(() -> checker.readAll(node)));
  }

  private void crash() {
    SimNode node = world.pick(cluster.alive());
    world.note("FAULT %s crashes", node);
    node.loop().crash();
    replace();
  }

  private void leave() {
    SimNode node = world.pick(cluster.alive());
    if (node.loop().isRunning()) {
      world.note("FAULT %s leaves", node);
      node.leave();
      // As an application that is exiting does, it may still read and write for a while.
      long lastCall = world.spread(millis(1), seconds(3));
      world.after(
          lastCall,
          () ->
              node.loop()
                  .deliver(
                      () -> {
                        checker.readAll(node);
                        checker.edit(node, "k0");
                      }));
      world.after(
          lastCall + world.spread(millis(1), seconds(3)), () -> node.loop().deliver(node::stop));
      replace();
    }
  }

  private void replace() {
    if (cluster.alive().isEmpty() || world.chance(0.6)) {
      join();
    }
  }

  private void join() {
    SimSetup setup = rollout.next();
    if (setup != null && cluster.alive().size() < MOST_NODES) {
      SimNode node = cluster.join(setup, SeededRun.clockRate(world));
      world.note("FAULT %s joins as %s", node, setup.equals(cluster.setup()) ? "usual" : setup);
      if (world.chance(0.7)) {
        node.ready().onSuccess(ready -> checker.edit(node, "k0"));
      }
    }
  }

  /** More records than a sync or the log's window holds, which leave some nodes far behind. */
  private void flood() {
    SimNode node = world.pick(cluster.alive());
    int records = Math.min(cluster.settings().logWindow(), Log.PAGE) + 10;
    world.note("FAULT %s invalidates %d other keys", node, records);
    node.loop()
        .deliver(
            () ->
                node.coherence()
                    .invalidate(LongStream.range(100, 100 + records).map(Scopes::mix).toArray()));
  }

  private void throwTheSwitch() {
    SimNode node = world.pick(cluster.alive());
    node.loop()
        .deliver(
            () ->
                checker.setMode(
                    node,
                    world.pick(List.of(SimNode.CACHE, ModeTable.ALL_CACHES)),
                    world.pick(List.of(Mode.values()))));
  }

  /** The origin changes with no invalidation, while the cache is bypassed. */
  private void bypass() {
    SimNode node = world.pick(cluster.alive());
    List<String> names = List.of(SimNode.CACHE, ModeTable.ALL_CACHES);
    node.loop().deliver(() -> checker.setMode(node, world.pick(names), Mode.BYPASS));
    // A queued write would outrank the edit, and a replica need not have it yet.
    boolean edits = !cluster.options().writesBehind() && cluster.options().getReplicaLag().isZero();
    lasting(
        "the cache is bypassed",
        () ->
            cluster.onSomeNode(
                other -> {
                  if (edits && other.mode() == Mode.BYPASS) {
                    checker
                        .editAndEndBypass(other, "k0", world.pick(names))
                        .onSuccess(ended -> cluster.running().forEach(checker::readAll));
                  }
                }));
  }

  private void filter(String what, SimBus.Filter filter) {
    cluster.bus().filters().add(filter);
    lasting(what, () -> cluster.bus().filters().remove(filter));
  }

  private void lasting(String what, Runnable repair) {
    repairs.after(0, what, repair);
  }

  private List<SimNode> someNodes() {
    SimNode one = world.pick(cluster.alive());
    double odds = world.pick(List.of(0.0, 0.0, 0.5, 1.0));
    return cluster.alive().stream().filter(node -> node == one || world.chance(odds)).toList();
  }

  private static Set<Long> idsOf(List<SimNode> nodes) {
    return nodes.stream().map(SimNode::id).collect(Collectors.toSet());
  }
}
