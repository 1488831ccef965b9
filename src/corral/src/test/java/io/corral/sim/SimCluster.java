package io.corral.sim;

import static java.util.stream.Collectors.toSet;

import io.corral.CacheOptions;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Witnesses;
import io.corral.impl.value.Answer;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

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
  private static final java.util.logging.Logger AUDIT_LOG =
      java.util.logging.Logger.getLogger("io.corral.impl.audit");
  private static final java.util.logging.Logger BUS_LOG =
      java.util.logging.Logger.getLogger("io.corral.impl.bus");

  private static final java.util.logging.Logger LOADER_LOG =
      java.util.logging.Logger.getLogger("io.corral.loader");

  static {
    LOADER_LOG.setLevel(java.util.logging.Level.OFF);
    AUDIT_LOG.setLevel(java.util.logging.Level.OFF);
    BUS_LOG.setLevel(java.util.logging.Level.OFF);
    PROTOCOL_LOG.setLevel(java.util.logging.Level.OFF);
    PURGE_LOG.setLevel(java.util.logging.Level.OFF);
    WRITE_LOG.setLevel(java.util.logging.Level.OFF);
  }

  private final World world;
  private final SimSetup setup;
  private final CacheOptions options;
  private final SimBus bus;
  private final SimOrigin origin;
  private final SimWrites writes;
  private final List<SimNode> nodes = new ArrayList<>();
  private SimRedis redis;
  private List<Long> listed = List.of(1L, 2L, 3L);
  private int needed = 2;
  private long maxMemory = 1L << 30;
  private boolean seesVacancies;

  /** Whether nodes that join work in batches: across threads, to Redis, and as slices of a read. */
  boolean batches;

  private boolean pubSub;
  private boolean streams;

  /** Whether the audits hear of the keys that are served. */
  boolean samples = true;

  /** Is told when a node's audit finds that a key differs. */
  BiConsumer<SimNode, String> onDiffers = (node, key) -> {};

  public SimCluster(World world, Settings settings, long overlap, CacheOptions options) {
    this(world, new SimSetup(settings, Overlap.of(overlap)), options, /* tellsWhoItIs= */ true);
  }

  public SimCluster(World world, SimSetup setup, CacheOptions options, boolean tellsWhoItIs) {
    this.world = world;
    this.setup = setup;
    this.options = options;
    this.bus = new SimBus(world);
    this.origin = new SimOrigin(world);
    this.writes = new SimWrites(world, origin);
    this.redis = new SimRedis(world, tellsWhoItIs);
  }

  /** A cluster whose nodes know each other, and in which invalidations no longer wait. */
  public static SimCluster settled(
      int nodes, Settings settings, long overlap, CacheOptions options) {
    return settled(nodes, new SimSetup(settings, Overlap.of(overlap)), options, true);
  }

  public static SimCluster settled(
      int nodes, SimSetup setup, CacheOptions options, boolean tellsWhoItIs) {
    SimCluster cluster = new SimCluster(new World(1), setup, options, tellsWhoItIs);
    IntStream.range(0, nodes).forEach(i -> cluster.join(1));
    cluster.world.run(cluster.timeToSettle());
    return cluster;
  }

  public static SimCluster settled(int nodes, CacheOptions options) {
    return settled(nodes, DEFAULTS, 0, options);
  }

  /** That of each node that joins from now on. */
  public void setMaxMemory(long bytes) {
    maxMemory = bytes;
  }

  /** The nodes that join from now on talk through Redis, and have no event bus. */
  public void usePubSub() {
    pubSub = true;
  }

  /** The nodes that join from now on ask Redis about change streams. */
  void useStreams() {
    streams = true;
  }

  boolean usesStreams() {
    return streams;
  }

  boolean usesPubSub() {
    return pubSub;
  }

  long maxMemory() {
    return maxMemory;
  }

  /** How long after a new epoch, or a crash, every grace and lease has run out. */
  public long timeToSettle() {
    return setup.overlap().longest()
        + Math.max(settings().lease(), settings().rideThrough())
        + World.seconds(1);
  }

  public SimNode join(double clockRate) {
    return join(setup, clockRate);
  }

  /** A node whose options differ from the others'. */
  public SimNode join(CacheOptions own) {
    return join(setup, own, 1);
  }

  public SimNode join(SimSetup own, double clockRate) {
    return join(own, options, clockRate);
  }

  private SimNode join(SimSetup ownSetup, CacheOptions own, double clockRate) {
    long address =
        LongStream.iterate(1, next -> next + 1).filter(this::isVacant).findFirst().orElseThrow();
    SimNode node = new SimNode(this, "node" + nodes.size(), address, ownSetup, own, clockRate);
    nodes.add(node);
    return node;
  }

  /** The nodes list the addresses from 1 to {@code count}. Each takes the lowest that is vacant. */
  public void listMembers(int count, boolean onOneMachine) {
    listed = LongStream.rangeClosed(1, count).boxed().toList();
    needed = (count + 1) / 2;
    seesVacancies = onOneMachine;
  }

  /** They find each other by a name, which has these addresses now. */
  public void nameMembers(Long... addresses) {
    listed = List.of(addresses);
    needed = addresses.length;
  }

  Witnesses witnessesOf(long own, Settings settings) {
    if (settings.rideThrough() == 0 && settings.byDefault()) {
      return Witnesses.NONE;
    }
    Set<Long> vacant =
        seesVacancies
            ? listed.stream().filter(at -> at != own && isVacant(at)).collect(toSet())
            : Set.of();
    return new Witnesses(own, listed, needed, vacant, false);
  }

  private boolean isVacant(long address) {
    return nodes.stream().noneMatch(node -> node.isAlive() && node.address() == address);
  }

  /** Moves the address to a new primary. The old one keeps its connections. */
  public SimRedis promote(SimRedis.Snapshot replicated) {
    redis = new SimRedis(world, redis.tellsWhoItIs());
    redis.takeOverFrom(replicated);
    return redis;
  }

  public void moveAddressTo(SimRedis running) {
    redis = running;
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

  public SimSetup setup() {
    return setup;
  }

  public World world() {
    return world;
  }

  public Settings settings() {
    return setup.settings();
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
