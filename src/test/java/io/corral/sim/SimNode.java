package io.corral.sim;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.Source;
import io.corral.impl.cache.Answer;
import io.corral.impl.cache.CacheEvent;
import io.corral.impl.cache.CacheState;
import io.corral.impl.cache.Copy;
import io.corral.impl.cache.Protocol;
import io.corral.impl.cache.ReadPath;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.flight.CacheKey;
import io.corral.impl.flight.Election;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.Map;

/** The real protocol, with one cache, on a simulated loop, link and bus. */
public final class SimNode {
  public static final String CACHE = "product";

  private final String name;
  private final long id;
  private final SimLoop loop;
  private final SimLink link;
  private final SimOrigin.Loader loader;
  private final Coherence coherence;
  private final Election election;
  private final ReadPath reads;
  private final Future<Void> ready;
  private boolean stopped;

  SimNode(SimCluster cluster, String name, double clockRate) {
    World world = cluster.world();
    this.name = name;
    this.id = world.random().nextLong() | 1;
    this.loop = new SimLoop(world, clockRate);
    this.link = new SimLink(world, loop, cluster.settings(), cluster.redis());
    this.loader = cluster.origin().new Loader(name, loop);
    SimBus bus = cluster.bus();
    this.coherence =
        new Coherence(
            id,
            cluster.settings(),
            World.seconds(10),
            loop,
            link,
            bus.peers(id, node -> node.coherence),
            bus.peers(id, node -> node.coherence.voucher()));
    this.election = new Election(loop, coherence.roster(), bus.peers(id, node -> node.election));
    this.reads =
        new ReadPath(
            CACHE, cluster.options(), new Protocol(loop, coherence, election, link, Runnable::run));
    bus.add(this);
    this.ready = coherence.start();
  }

  public Future<Answer> get(String key) {
    Copy hit = reads.hit(key);
    if (hit != null) {
      return succeededFuture(new Answer(hit, Source.LOCAL));
    }
    Promise<Answer> answer = Promise.promise();
    reads.read(key, loader, ReadPath.ANY, answer);
    return answer.future();
  }

  public Future<Void> invalidate(Invalidation invalidation) {
    List<String> keys = invalidation.getKeys().getOrDefault(CACHE, List.of());
    link.unlink(keys.stream().map(key -> new CacheKey(CACHE, 1, key)).toList());
    return coherence.invalidate(Scopes.of(invalidation));
  }

  public Future<Void> invalidate(String key) {
    return invalidate(new Invalidation().key(CACHE, key));
  }

  /** Leaves the roster, and goes on taking calls. */
  public void leave() {
    stopped = true;
    election.resign();
    coherence.leave();
  }

  /** Leaves, and fails its calls. */
  public Future<Void> stop() {
    stopped = true;
    reads.close();
    election.resign();
    return coherence.stop();
  }

  /** Whether it has neither stopped nor crashed. It may be frozen. */
  public boolean isAlive() {
    return !stopped && !loop.hasCrashed();
  }

  /** What a node that has had nothing to do for a while should not have. */
  List<String> leftovers() {
    CacheState state = reads.state();
    // The next sync or its timeout, the next sweep, and the start of a ride.
    int idleTimers = stopped ? 0 : 3;
    return Map.of(
            "flights",
            state.flights(),
            "permits",
            state.runningLoads() + state.waitingLoads(),
            "elections",
            election.size(),
            "invalidations",
            coherence.isIdle() ? 0 : 1,
            "timers",
            loop.timers() - idleTimers)
        .entrySet()
        .stream()
        .filter(left -> left.getValue() > 0)
        .map(left -> left.getValue() + " " + left.getKey())
        .sorted()
        .toList();
  }

  public boolean isLeased() {
    return coherence.view().isLeased(loop.now());
  }

  public long id() {
    return id;
  }

  public SimLoop loop() {
    return loop;
  }

  public SimLink link() {
    return link;
  }

  public SimOrigin.Loader loader() {
    return loader;
  }

  public Coherence coherence() {
    return coherence;
  }

  public Election election() {
    return election;
  }

  public ReadPath reads() {
    return reads;
  }

  public long count(CacheEvent event) {
    return reads.counters().of(event).sum();
  }

  public Future<Void> ready() {
    return ready;
  }

  @Override
  public String toString() {
    return name;
  }
}
