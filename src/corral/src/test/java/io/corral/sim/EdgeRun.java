package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.testing.Catalog;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One seed's story of an edge: visits and edits in a storm of faults, then calm. After that, the
 * edge may hold no row whose invalidation had succeeded.
 */
public final class EdgeRun extends SeededRun {
  private static final long STORM = seconds(15);
  private static final List<String> KEYS = IntStream.range(0, 12).mapToObj(i -> "k" + i).toList();

  private final SimCluster cluster;
  private final Checker checker;
  private final SimEdge edge;

  private EdgeRun(long seed) {
    super(seed);
    this.cluster =
        pickCluster(Catalog.options().setLoadTimeout(Duration.ofSeconds(2)), 20, 5000, 5000);
    this.checker = new Checker(cluster, KEYS);
    this.edge = new SimEdge(cluster);
  }

  public static EdgeRun of(long seed) {
    return played(new EdgeRun(seed));
  }

  long held() {
    return edge.held().count();
  }

  /** Mostly by key, since each purge of a tag hides what was lost before it. */
  private void edit(SimNode node) {
    checker.edit(
        node,
        world.pick(KEYS),
        world.chance(0.9) ? Checker.By.KEY : Checker.By.TAG,
        /* soft= */ false);
  }

  @Override
  void play() {
    joinNodes(cluster, 3);
    edge.scopesPerPurge = world.pick(List.of(3, 400));
    world.run(cluster.timeToSettle());
    Faults faults = new Faults(cluster, checker);
    long end = world.now() + STORM;
    long slowest = world.pick(List.of(millis(10), seconds(3.5)));
    world.repeat(world.spread(seconds(1), seconds(8)), end, faults::inject);
    world.repeat(seconds(5), end, () -> edge.down = world.chance(0.3));
    world.repeat(
        millis(50),
        end + seconds(8),
        () ->
            cluster.onSomeNode(
                node -> edge.visit(node, world.pick(KEYS), world.spread(millis(1), slowest))));
    world.repeat(millis(500), end, () -> cluster.onSomeNode(node -> edit(node)));
    while (world.now() < Math.max(end, faults.lastRepair()) + cluster.timeToSettle()) {
      edge.attach();
      world.run(millis(250));
    }
    edge.down = false;
    edge.attach();
    world.run(seconds(12));
    edge.held().forEach(checker::checkHeldByAnEdge);
    world.run(0);
  }
}
