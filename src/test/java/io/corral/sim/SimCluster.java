package io.corral.sim;

import io.corral.CacheOptions;
import io.corral.impl.cache.Answer;
import io.corral.impl.coherence.Settings;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Simulated nodes, with their bus, their Redis and their origin. */
public final class SimCluster {
  public static final Settings DEFAULTS = new Settings(World.seconds(2), 250_000, 0);

  // Held here, or the collector would take the logger and its level with it.
  private static final java.util.logging.Logger PROTOCOL_LOG =
      java.util.logging.Logger.getLogger("io.corral.impl.coherence");
  private static final java.util.logging.Logger WRITE_LOG =
      java.util.logging.Logger.getLogger("io.corral.impl.write");
  private static final java.util.logging.Logger PURGE_LOG =
      java.util.logging.Logger.getLogger("io.corral.impl.purge");

  static {
    PROTOCOL_LOG.setLevel(java.util.logging.Level.OFF);
    PURGE_LOG.setLevel(java.util.logging.Level.OFF);
    WRITE_LOG.setLevel(java.util.logging.Level.OFF);
  }

  private final World world;
  private final Settings settings;
  private final long overlap;
  private final CacheOptions options;
  private final SimBus bus;
  private final SimOrigin origin;
  private final SimWrites writes;
  private final List<SimNode> nodes = new ArrayList<>();
  private SimRedis redis;

  public SimCluster(World world, Settings settings, long overlap, CacheOptions options) {
    this.world = world;
    this.overlap = overlap;
    this.settings = settings;
    this.options = options;
    this.bus = new SimBus(world);
    this.origin = new SimOrigin(world);
    this.writes = new SimWrites(world, origin);
    this.redis = new SimRedis(world, overlap);
  }

  /** A cluster whose nodes know each other, and in which invalidations no longer wait. */
  public static SimCluster settled(
      int nodes, Settings settings, long overlap, CacheOptions options) {
    SimCluster cluster = new SimCluster(new World(1), settings, overlap, options);
    IntStream.range(0, nodes).forEach(i -> cluster.join(1));
    cluster.world.run(cluster.timeToSettle());
    return cluster;
  }

  public static SimCluster settled(int nodes, CacheOptions options) {
    return settled(nodes, DEFAULTS, 0, options);
  }

  /** How long after a new epoch, or a crash, every grace and lease has run out. */
  public long timeToSettle() {
    return overlap + Math.max(settings.lease(), settings.rideThrough()) + World.seconds(1);
  }

  public SimNode join(double clockRate) {
    return join(options, clockRate);
  }

  /** A node whose options differ from the others'. */
  public SimNode join(CacheOptions own) {
    return join(own, 1);
  }

  private SimNode join(CacheOptions own, double clockRate) {
    SimNode node = new SimNode(this, "node" + nodes.size(), own, clockRate);
    nodes.add(node);
    return node;
  }

  /** Promotes a new primary. Nodes that join from now on use it; the others must be moved. */
  public SimRedis promote(SimRedis.Snapshot replicated) {
    redis = new SimRedis(world, overlap);
    redis.startFrom(replicated);
    return redis;
  }

  /** Reads a key to the end. */
  public Answer get(int node, String key) {
    Future<Answer> answer = world.await(node(node).get(key));
    if (answer.failed()) {
      throw new AssertionError("the read failed", answer.cause());
    }
    return answer.result();
  }

  public SimNode node(int index) {
    return nodes.get(index);
  }

  /** Every node that has ever joined. */
  public List<SimNode> nodes() {
    return nodes;
  }

  public List<SimNode> alive() {
    return nodes.stream().filter(SimNode::isAlive).toList();
  }

  /** The nodes that can take a call now. */
  public List<SimNode> running() {
    return nodes.stream().filter(node -> node.isAlive() && node.loop().isRunning()).toList();
  }

  void onSomeNode(Consumer<SimNode> call) {
    List<SimNode> running = running();
    if (!running.isEmpty()) {
      call.accept(world.pick(running));
    }
  }

  public long overlap() {
    return overlap;
  }

  public World world() {
    return world;
  }

  public Settings settings() {
    return settings;
  }

  public CacheOptions options() {
    return options;
  }

  public SimBus bus() {
    return bus;
  }

  public SimOrigin origin() {
    return origin;
  }

  public SimWrites writes() {
    return writes;
  }

  public SimRedis redis() {
    return redis;
  }
}
