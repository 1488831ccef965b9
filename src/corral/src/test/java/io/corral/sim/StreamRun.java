package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.CacheOptions;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One seed's story of a change stream, in a storm of faults. Nothing else invalidates its rows.
 * After a barrier no read may return an older value, and without one, none may for long.
 */
public final class StreamRun extends SeededRun {
  private static final long STORM = seconds(25);

  /** Beyond {@code maxLag}: a slow Redis holds up the records, and a silent node their success. */
  private static final long SLACK = seconds(4);

  private static final List<String> KEYS = List.of("r0", "r1", "r2", "page");
  private static final List<String> ROWS = KEYS.subList(0, 3);

  private final SimCluster cluster;
  private final Checker checker;
  private final SimStream stream;
  private final Set<SimNode> considered = new HashSet<>();
  private long barriers;

  private StreamRun(long seed) {
    super(seed);
    CacheOptions options =
        new CacheOptions()
            .setTtl(Duration.ofHours(1))
            .setNegativeTtl(Duration.ofHours(1))
            .setStaleIfError(Duration.ofSeconds(world.pick(List.of(0, 20))));
    this.cluster = pickCluster(options, 20, 5000);
    this.checker = new Checker(cluster, KEYS);
    this.stream = new SimStream(cluster);
    cluster.origin().pages.put("page", ROWS.subList(0, 2));
    // Some faults edit a key of their own, and invalidate it as an application does.
    cluster.origin().notes =
        (key, row) ->
            new Loaded(
                row,
                row == null
                    ? List.of()
                    : List.of(ROWS.contains(key) ? SimStream.tagOf(key) : SimOrigin.tagOf(key)),
                null,
                false,
                null);
  }

  public static StreamRun of(long seed) {
    return played(new StreamRun(seed));
  }

  long barriers() {
    return barriers;
  }

  @Override
  void play() {
    joinNodes(cluster, 4);
    world.run(cluster.timeToSettle());
    runOnSomeNodes();
    world.run(seconds(2));
    storm();
    stream.down = false;
    world.run(cluster.timeToSettle());
    runOnSomeNodes();
    if (cluster.alive().stream().noneMatch(stream::isReadBy)) {
      stream.runOn(cluster.alive().get(0));
    }
    world.run(seconds(15));
    for (SimNode node : cluster.running()) {
      stream.commit("r0");
      // Over pub/sub, one of the first release neither asks nor answers.
      if (world.await(barrier(node)).failed() && !isMute()) {
        throw new AssertionError("Up: a barrier on " + node + " failed in a calm cluster");
      }
    }
  }

  private boolean isMute() {
    return cluster.usesPubSub()
        && cluster.alive().stream().anyMatch(node -> node.setup().released());
  }

  private void storm() {
    Faults faults = new Faults(cluster, checker);
    long end = world.now() + STORM;
    world.repeat(world.spread(seconds(1), seconds(8)), end, faults::inject);
    world.repeat(seconds(10), end, () -> stream.down = !stream.down);
    world.repeat(seconds(2), end, this::runOnSomeNodes);
    world.repeat(world.spread(millis(300), seconds(4)), end, this::commit);
    world.repeat(seconds(1), end, () -> cluster.onSomeNode(this::barrier));
    world.repeat(millis(300), end, this::read);
    world.run(STORM);
    world.run(Math.max(0, faults.lastRepair() - world.now()));
  }

  private void runOnSomeNodes() {
    for (SimNode node : cluster.running()) {
      if (node.ready().succeeded()
          && considered.add(node)
          && (considered.size() == 1 || world.chance(0.6))) {
        stream.runOn(node);
      }
    }
  }

  private void commit() {
    String key = world.pick(ROWS);
    int version = stream.commit(key);
    world.note("a transaction commits %s v%d", key, version);
    world.after(SimStream.MAX_LAG + SLACK, () -> checker.confirm(key, version, /* soft= */ true));
  }

  private Future<Void> barrier(SimNode node) {
    Map<String, Integer> before = new HashMap<>();
    ROWS.forEach(key -> before.put(key, cluster.origin().version(key)));
    return node.barrier()
        .onSuccess(
            passed -> {
              barriers++;
              world.note("a barrier on %s has passed %s", node, before);
              before.forEach((key, version) -> checker.confirm(key, version, /* soft= */ false));
              read();
            });
  }

  private void read() {
    cluster.running().stream()
        .filter(node -> node.ready().succeeded())
        .forEach(node -> checker.read(node, world.pick(KEYS)));
  }
}
