package io.corral.cluster.chaos;

import static java.util.Objects.requireNonNull;

import io.corral.WriteMode;
import io.corral.cluster.history.Checker;
import io.corral.cluster.history.Event;
import io.corral.cluster.history.History;
import io.corral.cluster.history.Journal;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.outbox.PriceTable;
import io.corral.cluster.programs.Progress;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Traffic on every node of a cluster, the faults that it meets, and the history that it leaves.
 *
 * <p>Before the next fault, every node must reach the others and confirm an invalidation, and a
 * stampede must cost one load. A backup, a new replica, dropped subscriptions and a ride may load
 * no untouched key again, not even one that a single node holds, and a flood at most 5 of 100.
 */
public final class Trial {
  /** Low enough that a node without a lease reaches it. */
  public static final int MAX_CONCURRENT_LOADS = 4;

  private static final Duration LOAD_TIME = Duration.ofMillis(10);

  private final Cluster cluster;
  private final Random random;
  private final Path history;
  private final Journal journal;
  private final List<Program> busy = new ArrayList<>();
  private final List<Sideline> sidelines;
  private final @Nullable ChangeFaults changeFaults;
  private int size;

  /** Returns once so many nodes are healthy and under traffic. */
  public Trial(Cluster cluster, int size, long seed) {
    this(cluster, size, seed, null);
  }

  private Trial(Cluster cluster, int size, long seed, @Nullable PriceTable prices) {
    this.cluster = cluster;
    this.random = new Random(seed);
    try {
      history = Files.createTempDirectory(cluster.processes().directory(), "history-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    journal = new Journal(history, "origin");
    if (prices == null) {
      sidelines = List.of();
      changeFaults = null;
    } else {
      ChangeSideline changes = new ChangeSideline(prices.postgres(), journal);
      sidelines =
          List.of(
              new StockSideline(cluster, WriteMode.THROUGH, journal),
              new StockSideline(cluster, WriteMode.BEHIND, journal),
              new OutboxSideline(prices, journal),
              changes);
      changeFaults = new ChangeFaults(this, prices, changes, journal);
    }
    cluster.warehouse().setWitness(journal::add);
    cluster.origin().setDelay(LOAD_TIME);
    cluster
        .origin()
        .setWitness((node, began, ended) -> journal.add(new Event.Load(node, began, ended)));
    resize(size);
  }

  /**
   * A trial whose traffic also writes through, behind, and to PostgreSQL with an outbox and a
   * change stream.
   */
  static Trial withWrites(Cluster cluster, PriceTable prices, int size, long seed) {
    return new Trial(cluster, size, seed, prices);
  }

  /** Sets no option of the nodes, and only what the checker needs of the cache. */
  public static ClusterSetup defaults(RedisKind topology) {
    return ClusterSetup.on(topology)
        .withCache("maxConcurrentLoads", MAX_CONCURRENT_LOADS)
        // A load that is frozen with its node must not time out for that alone.
        .withCache("loadTimeout", Wait.TIMEOUT.toSeconds() + "s");
  }

  /** Options that make faults quick. */
  public static ClusterSetup tuned(RedisKind topology, Duration rideThrough) {
    ClusterSetup setup = defaults(topology).with("rideThrough", rideThrough.toMillis() + "ms");
    return topology == RedisKind.STANDALONE ? setup : setup.with("failoverOverlap", "4s");
  }

  public Cluster cluster() {
    return cluster;
  }

  public Path directory() {
    return history;
  }

  /** Runs a fault, and returns once it has taken effect, been lifted, and been recovered from. */
  public void inflict(Fault fault) {
    Program victim =
        fault.strikesTheReader()
            ? ChangeSideline.readerAmong(busy)
            : busy.get(random.nextInt(busy.size()));
    spareSidelines(fault);
    long began = System.nanoTime();
    fault.run(this, victim);
    journal.add(new Event.Disturbance(victim.name(), began, System.nanoTime(), fault.label()));
    resize(size);
    if (cluster.setup().isClustered() && fault.splitsHazelcast()) {
      stopTraffic();
      Recovery.awaitHearsOverTheBus(cluster, victim);
      resize(size);
    }
  }

  /** Starts or stops nodes, and returns once all are healthy and have shown it under traffic. */
  public void resize(int nodes) {
    size = nodes;
    busy.removeIf(node -> !node.process().isAlive());
    for (Program node : cluster.nodes(nodes)) {
      if (!busy.contains(node)) {
        node.startTraffic(history, random.nextLong());
        busy.add(node);
      }
    }
    busy.removeIf(node -> !node.process().isAlive());
    Recovery.await(cluster);
    sidelines.forEach(one -> one.start(busy, history, random));
    List<Runnable> waits = sidelines.stream().map(Sideline::expectWork).toList();
    // Twice what the checker asks for, since it does not count the calls that were under way.
    awaitMore("local hits", busy, Progress::localHits, 2 * Checker.LEAST_HITS);
    awaitMore("confirmations", busy, Progress::confirmed, 2 * Checker.LEAST_CONFIRMED);
    waits.forEach(Runnable::run);
  }

  /** Stops the traffic, and reads what it recorded. */
  public History finish() {
    stopTraffic();
    cluster.origin().setWitness((node, began, ended) -> {});
    cluster.warehouse().setWitness(arrival -> {});
    journal.close();
    return recorded();
  }

  /** What has been recorded so far. */
  public History recorded() {
    return History.soFar(history);
  }

  /** Stops those that cannot run through the fault, until the next {@link #resize}. */
  void spareSidelines(Fault fault) {
    sidelines.stream().filter(one -> one.sitsOut(fault)).forEach(Sideline::stop);
  }

  /** Replaces a node by one with these options, and returns that once all are healthy. */
  Program restart(Program node, ClusterSetup setup) {
    // Unlike the main traffic, theirs would go on calling a node that has closed.
    sidelines.forEach(Sideline::stop);
    Program next = cluster.restart(node, setup);
    resize(size);
    return next;
  }

  ChangeFaults changeFaults() {
    return requireNonNull(changeFaults, "this trial has no PostgreSQL");
  }

  List<Program> allBut(Program victim) {
    return busy.stream().filter(node -> !node.equals(victim)).toList();
  }

  /** Waits until a stale copy would show: the writers confirm edits, and then the readers read. */
  void awaitExposure(List<Program> writers, List<Program> readers) {
    awaitMore("confirmations", writers, Progress::confirmed, 10);
    awaitReads(readers);
  }

  void awaitReads(List<Program> readers) {
    awaitMore("reads", readers, Progress::reads, 100L * readers.size());
  }

  private void stopTraffic() {
    sidelines.forEach(Sideline::stop);
    busy.forEach(Program::stopTraffic);
    busy.clear();
  }

  private static void awaitMore(
      String what, List<Program> nodes, ToLongFunction<Progress> count, long more) {
    long goal = sum(nodes, count) + more;
    Wait.until("the traffic has had " + more + " more " + what, () -> sum(nodes, count) >= goal);
  }

  private static long sum(List<Program> nodes, ToLongFunction<Progress> count) {
    return nodes.stream().map(Program::progress).mapToLong(count).sum();
  }
}
