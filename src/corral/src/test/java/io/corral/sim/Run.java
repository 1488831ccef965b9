package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.AuditOptions;
import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.Mode;
import io.corral.WriteMode;
import io.corral.WriterOptions;
import io.corral.impl.mode.ModeTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One seed's story: a calm cluster, a storm of faults under traffic, and calm again. */
public final class Run extends SeededRun {
  private static final long STORM = seconds(25);

  /** The longest that a node's timeouts and permits can outlast the last fault. */
  private static final long AFTERMATH = seconds(14);

  private final SimCluster cluster;
  private final List<String> keys;
  private final List<String> readable;
  private final Checker checker;

  private Run(long seed) {
    super(seed);
    CacheOptions options =
        new CacheOptions()
            .setTtl(Duration.ofSeconds(world.pick(List.of(20, 3600, 3600))))
            .setLoadTimeout(Duration.ofSeconds(2))
            .setMaxConcurrentLoads(world.pick(List.of(1, 2, 32)))
            .setMaxWaitQueueSize(world.pick(List.of(2, 100)))
            .setConsistency(world.chance(0.05) ? Consistency.EVENTUAL : Consistency.STRICT)
            .setStaleWhileRevalidate(sometimes(3000))
            .setStaleIfError(sometimes(6000))
            .setSoftTimeout(Duration.ofMillis(seed % 3 * 40))
            .setMinReloadInterval(sometimes(300))
            .setReplicaLag(sometimes(1000));
    if (world.chance(0.15)) {
      options.setWriter(
          new WriterOptions()
              .setMode(WriteMode.BEHIND)
              .setBatchSize(world.pick(List.of(2, 100)))
              .setMaxBacklog(world.pick(List.of(4, 100))));
    }
    if (seed % 13 == 8 || seed % 19 == 4) {
      options.setAudit(new AuditOptions().setPerSecond(20).setGrace(Duration.ofSeconds(3)));
    }
    this.cluster = pickCluster(options, 3, 20, 1000, 5000);
    this.keys = IntStream.range(0, 2 + world.random().nextInt(6)).mapToObj(i -> "k" + i).toList();
    this.readable = new ArrayList<>(keys);
    if (world.chance(0.4)) {
      cluster
          .origin()
          .pages
          .putAll(Map.of("page", List.of("k0", "k1"), "site", List.of("page", world.pick(keys))));
      readable.addAll(List.of("page", "site"));
    }
    cluster.origin().takesBatches = world.chance(0.5);
    cluster.origin().replicaLag = options.getReplicaLag().toNanos() * 8 / 10;
    this.checker = new Checker(cluster, readable);
    cluster.batches = seed % 11 == 3;
    cluster.samples = false;
    cluster.onDiffers = checker::checkAlarm;
  }

  public static Run of(long seed) {
    return played(new Run(seed));
  }

  @Override
  public String report() {
    return super.report() + "\nreplay it with: scripts/simulate --seed " + seed;
  }

  public long reads() {
    return checker.reads();
  }

  public long invalidations() {
    return checker.invalidations();
  }

  private Duration sometimes(long millis) {
    return Duration.ofMillis(world.chance(0.25) ? millis : 0);
  }

  @Override
  void play() {
    joinNodes(cluster, 4);
    keys.stream().filter(key -> world.chance(0.8)).forEach(cluster.origin()::edit);
    if (world.chance(0.9)) {
      world.run(cluster.timeToSettle());
      calm("before");
    }
    // In the calm, every load is counted.
    cluster.samples = true;
    storm();
    cluster.samples = false;
    if (cluster.usesPubSub()) {
      upgradeAll();
    }
    if (cluster.nodes().stream().anyMatch(node -> !node.modes().table().equals(ModeTable.EMPTY))) {
      world.run(cluster.timeToSettle());
      for (int waits = 0; waits < 30 && checker.isChangingAMode(); waits++) {
        world.run(seconds(1));
      }
      checker.setMode(world.pick(cluster.running()), ModeTable.ALL_CACHES, Mode.NORMAL);
    }
    world.run(AFTERMATH + cluster.timeToSettle());
    while (cluster.nodes().stream()
        .anyMatch(node -> !node.loop().hasCrashed() && node.writes().inDoubt() > 0)) {
      world.run(seconds(2));
    }
    calm("after");
    if (cluster.options().writesBehind()) {
      drain();
    }
    cluster.running().forEach(checker::readAll);
    world.run(seconds(7));
    checker.checkAtRest();
    world.run(0);
  }

  /** Nodes of the first release do not talk through Redis, so Once needs them gone. */
  private void upgradeAll() {
    world.run(AFTERMATH + cluster.timeToSettle());
    for (SimNode node : cluster.alive()) {
      if (node.setup().released()) {
        world.note("%s is upgraded", node);
        cluster.join(1);
        node.stop();
      }
    }
  }

  private void drain() {
    cluster.writes().rejects = change -> false;
    world.run(seconds(6));
    world.await(world.pick(cluster.running()).writes().letters().retry(null));
    world.run(seconds(2));
    checker.checkDrained();
  }

  private void calm(String key) {
    long latency = world.spread(millis(1), millis(1900));
    cluster.origin().latency = () -> latency;
    cluster.origin().failures = 0;
    checker.setStrict(true);
    checker.setSoftness(0);
    checker.checkOnce(key);
    checker.checkBatches(key);
    cluster.origin().latency = () -> millis(5);
  }

  /** For a while, the node refuses some calls, and has loads and looks wait for room. */
  private void squeeze(SimNode node) {
    Squeeze squeeze = new Squeeze(node.budget(), world.spread(500, 30_000), world.chance(0.5));
    world.after(world.spread(millis(100), seconds(2)), squeeze::end);
  }

  private void storm() {
    long end = world.now() + STORM;
    long slowest = world.pick(List.of(millis(10), millis(500), seconds(4)));
    cluster.origin().latency = () -> world.spread(millis(1), slowest);
    cluster.origin().failures = world.pick(List.of(0.0, 0.1));
    checker.setStrict(cluster.options().getConsistency() == Consistency.STRICT);
    checker.setSoftness(world.pick(List.of(0.0, 0.0, 0.5)));
    checker.setWriteOdds(world.pick(List.of(0.0, 0.0, 0.5)));
    if (cluster.options().writesBehind()) {
      cluster.writes().rejects = change -> SimWrites.versionOf(change.content()) % 7 == 0;
    }
    Faults faults = new Faults(cluster, checker);
    world.repeat(world.spread(millis(400), seconds(4)), end, faults::inject);
    world.repeat(
        world.spread(millis(30), millis(300)),
        end,
        () -> cluster.onSomeNode(node -> checker.read(node, world.pick(readable))));
    world.repeat(
        seconds(2),
        end,
        () ->
            cluster.onSomeNode(
                node ->
                    checker.read(
                        node, readable.stream().filter(key -> world.chance(0.6)).toList())));
    world.repeat(
        seconds(1),
        end,
        () -> cluster.onSomeNode(node -> checker.readIfPresent(node, world.pick(readable))));
    world.repeat(seconds(20), end, () -> cluster.onSomeNode(checker::warm));
    world.repeat(
        world.spread(millis(100), seconds(2)),
        end,
        () -> cluster.onSomeNode(node -> checker.edit(node, world.pick(keys))));
    if (seed % 7 == 3 && !cluster.options().writesBehind()) {
      cluster.origin().failsAlone = true;
      world.repeat(
          millis(300),
          end,
          () -> cluster.onSomeNode(node -> checker.readInATransaction(node, world.pick(keys))));
      world.repeat(
          seconds(1),
          end,
          () -> cluster.onSomeNode(node -> checker.writeInATransaction(node, world.pick(keys))));
    }
    if (seed % 8 == 7 || seed % 8 == 0) {
      world.repeat(seconds(2), end - seconds(2), () -> cluster.onSomeNode(this::squeeze));
    }
    world.run(STORM);
    world.run(Math.max(0, faults.lastRepair() - world.now()));
  }
}
