package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.CacheOptions;
import io.corral.Invalidation;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One seed's story of the outbox: transactions and reads in a storm of faults, then calm. Once a
 * row is gone no read may return an older value, and after the calm every row must be gone.
 */
public final class OutboxRun extends SeededRun {
  private static final long STORM = seconds(20);
  private static final long LONGEST_PAUSE = seconds(8);

  /** An invalidation's timeout, a relay's backoff, a claim and a poll. */
  private static final long AFTERMATH = seconds(10 + 2 + 3 + 1);

  private static final List<String> KEYS = List.of("k0", "k1", "k2", "k3");

  private final SimCluster cluster;
  private final Checker checker;
  private final SimOutbox outbox;
  private final Map<SimRelay, SimNode> relays = new LinkedHashMap<>();
  private int relaysStarted;
  private int malformed;
  private int relayed;

  private OutboxRun(long seed) {
    super(seed);
    CacheOptions options =
        new CacheOptions()
            .setTtl(Duration.ofHours(1))
            .setStaleWhileRevalidate(Duration.ofSeconds(world.pick(List.of(0, 3))));
    this.cluster = pickCluster(options, 20, 5000);
    this.checker = new Checker(cluster, KEYS);
    this.outbox = new SimOutbox(world);
  }

  public static OutboxRun of(long seed) {
    return played(new OutboxRun(seed));
  }

  int relayed() {
    return relayed;
  }

  @Override
  void play() {
    joinNodes(cluster, 3);
    world.run(cluster.timeToSettle());
    for (int count = 1 + world.random().nextInt(3); count > 0; count--) {
      startRelay();
    }
    storm();
    outbox.trouble = 0;
    world.run(cluster.timeToSettle());
    buryRelays();
    world.run(AFTERMATH);
    require(outbox.backlog() == 0, "Drained: " + outbox.backlog() + " rows are left");
    require(outbox.setAside() == malformed, "Kept: not every malformed row is set aside");
    List<Future<Void>> stops = relays.keySet().stream().map(SimRelay::stop).toList();
    world.run(seconds(1));
    require(stops.stream().allMatch(Future::succeeded), "Ends: a relay never stopped");
    require(
        relays.keySet().stream().allMatch(relay -> relay.loop().timers() == 0),
        "Leak: a relay that has stopped still has a timer");
  }

  private void storm() {
    outbox.rowsAClaim = world.pick(List.of(1, 3, 500));
    outbox.trouble = world.pick(List.of(0.0, 0.0, 0.2));
    Faults faults = new Faults(cluster, checker);
    long end = world.now() + STORM;
    world.repeat(world.spread(millis(400), seconds(4)), end, faults::inject);
    world.repeat(seconds(4), end, this::troubleRelay);
    world.repeat(seconds(2), end, this::buryRelays);
    world.repeat(world.spread(millis(100), seconds(1)), end, this::transact);
    world.repeat(
        millis(300),
        end,
        () -> cluster.running().forEach(node -> checker.read(node, world.pick(KEYS))));
    world.run(STORM + LONGEST_PAUSE);
    world.run(Math.max(0, faults.lastRepair() - world.now()));
  }

  private void transact() {
    long duration = world.spread(millis(1), seconds(3));
    if (world.chance(0.05)) {
      malformed++;
      world.after(duration, outbox.insert(null, () -> {}));
      return;
    }
    String key = world.pick(KEYS);
    Invalidation invalidation =
        world.chance(0.7)
            ? new Invalidation().key(SimNode.CACHE, key)
            : new Invalidation().tag(SimOrigin.tagOf(key));
    boolean soft = world.chance(0.2);
    int[] version = {0};
    Runnable commit =
        outbox.insert(soft ? invalidation.soft() : invalidation, () -> gone(key, version[0], soft));
    world.after(
        duration,
        () -> {
          version[0] = cluster.origin().edit(key);
          world.note("a transaction commits %s v%d%s", key, version[0], soft ? ", softly" : "");
          commit.run();
        });
  }

  private void gone(String key, int version, boolean soft) {
    relayed++;
    world.note("the row of %s v%d is gone", key, version);
    checker.confirm(key, version, soft);
    cluster.running().forEach(node -> checker.read(node, key));
  }

  private void startRelay() {
    SimNode node = world.pick(cluster.alive());
    String name = "relay" + relaysStarted++ + " of " + node;
    long poll = world.pick(List.of(millis(25), millis(200), seconds(1)));
    relays.put(new SimRelay(world, name, outbox, poll, all -> invalidate(node, all)), node);
  }

  private static Future<Void> invalidate(SimNode node, Invalidation invalidation) {
    Promise<Void> confirmed = Promise.promise();
    node.loop().execute(() -> node.invalidate(invalidation).onComplete(confirmed));
    return confirmed.future();
  }

  private void troubleRelay() {
    SimRelay relay = world.pick(List.copyOf(relays.keySet()));
    if (world.chance(0.5)) {
      world.note("FAULT %s crashes", relay);
      relay.loop().crash();
    } else {
      world.note("FAULT %s is frozen", relay);
      relay.loop().freeze();
      world.after(world.spread(millis(100), LONGEST_PAUSE), () -> relay.loop().thaw(() -> {}));
    }
  }

  /** A relay ends with its node. Only the last is replaced, so that survivors must take over. */
  private void buryRelays() {
    relays.forEach(
        (relay, node) -> {
          if (!node.isAlive()) {
            relay.loop().crash();
          }
        });
    relays.keySet().removeIf(relay -> relay.loop().hasCrashed());
    if (relays.isEmpty()) {
      startRelay();
    }
  }

  private static void require(boolean kept, String broken) {
    if (!kept) {
      throw new AssertionError(broken);
    }
  }
}
