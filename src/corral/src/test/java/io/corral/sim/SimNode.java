package io.corral.sim;

import static io.vertx.core.Future.succeededFuture;

import io.corral.CacheOptions;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.Mode;
import io.corral.Source;
import io.corral.impl.cache.Answer;
import io.corral.impl.cache.CacheEvent;
import io.corral.impl.cache.CacheState;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Copy;
import io.corral.impl.cache.Counters;
import io.corral.impl.cache.LoadMeters;
import io.corral.impl.cache.Modes;
import io.corral.impl.cache.Parent;
import io.corral.impl.cache.PeerTier;
import io.corral.impl.cache.Protocol;
import io.corral.impl.cache.Query;
import io.corral.impl.cache.ReadPath;
import io.corral.impl.cache.Ttls;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.flight.CacheKey;
import io.corral.impl.flight.Cycles;
import io.corral.impl.flight.Election;
import io.corral.impl.write.WritePath;
import io.corral.impl.write.WriteQueue;
import io.corral.impl.write.Writing;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The real protocol, with one cache, on a simulated loop, link and bus. */
public final class SimNode {
  public static final String CACHE = "product";

  private final String name;
  private final long id;
  private final long address;
  private final SimSetup setup;
  private final SimLoop loop;
  private final SimLink link;
  private final SimOrigin.Loader loader;
  private final Coherence coherence;
  private final Election election;
  private final Cycles cycles;
  private final Modes modes;
  private final PeerTier peers;
  private final ReadPath reads;
  private final WritePath writes;
  private final SimWrites origin;
  private final boolean behind;
  private final Future<Void> ready;
  private boolean stopped;

  SimNode(
      SimCluster cluster,
      String name,
      long address,
      SimSetup setup,
      CacheOptions options,
      double clockRate) {
    World world = cluster.world();
    this.name = name;
    this.address = address;
    this.setup = setup;
    this.id = world.random().nextLong() | 1;
    this.loop = new SimLoop(world, clockRate);
    this.link = new SimLink(cluster, loop, setup);
    this.loader = cluster.origin().new Loader(this);
    SimBus bus = cluster.bus();
    this.coherence =
        new Coherence(
            id,
            setup.settings(),
            () -> cluster.witnessesOf(address, setup.settings()),
            World.seconds(10),
            loop,
            link,
            bus.peers(id, node -> node.coherence),
            bus.peers(id, node -> node.coherence.voucher()));
    this.election = new Election(loop, coherence.roster(), bus.peers(id, node -> node.election));
    this.cycles = new Cycles(loop, election, bus.peers(id, node -> node.cycles));
    this.modes =
        new Modes(loop, coherence, link, bus.peers(id, node -> node.modes), World.seconds(10));
    this.peers = new PeerTier(loop, coherence, bus.peers(id, node -> node.peers));
    Protocol protocol =
        new Protocol(
            loop, coherence, election, cycles, modes, new Ttls(), link, peers, Runnable::run);
    WriteQueue queue = new SimQueue(link, cluster.writes());
    this.reads =
        new ReadPath(
            CACHE,
            options,
            protocol,
            queue,
            new Counters<>(CacheEvent.class),
            LoadMeters.unread(loop));
    this.origin = cluster.writes();
    this.behind = options.writesBehind();
    this.writes =
        new WritePath(
            new Writing(
                CACHE,
                options,
                loop,
                coherence,
                queue,
                origin.sinkOf(this),
                setup.settings().lease(),
                reads.counters()),
            reads::draft);
    bus.add(this);
    this.ready = coherence.start().compose(joined -> modes.start());
  }

  public Copy hit(String key) {
    return reads.hit(key, loop.now());
  }

  public Future<Answer> get(String key) {
    return getAll(List.of(key), null).get(key);
  }

  /** Reads keys together, as a caller does, or as the loader of {@code parent}. */
  public Map<String, Future<Answer>> getAll(List<String> keys, Parent parent) {
    Query query = parent == null ? Query.of(loader) : Query.of(loader).from(parent);
    Map<String, Future<Answer>> answers = new LinkedHashMap<>();
    Map<String, Promise<Answer>> misses = new LinkedHashMap<>();
    for (String key : keys) {
      Copy hit = reads.hit(key, query, loop.now());
      answers.put(
          key,
          hit != null
              ? succeededFuture(Answer.of(hit, Source.LOCAL))
              : misses.computeIfAbsent(key, missed -> Promise.promise()).future());
    }
    if (!misses.isEmpty()) {
      reads.read(query, misses);
    }
    return answers;
  }

  public Future<Void> warm(List<String> keys) {
    Promise<Void> warmed = Promise.promise();
    reads.warm(loader, keys, warmed);
    return warmed.future();
  }

  /** Writes the next version of a row through the writer, and returns its number. */
  public Future<Integer> put(String key) {
    Content row = SimWrites.blankRow(key);
    return writes.put(key, row).map(confirmed -> SimWrites.versionOf(row));
  }

  /** The same, with a write of the caller's own. */
  public Future<Integer> update(String key) {
    Content row = SimWrites.blankRow(key);
    return writes
        .update(key, origin.updateOf(this, row))
        .map(confirmed -> SimWrites.versionOf(row));
  }

  /** Writes a page that shows a row as it is now, and says nothing of that. */
  public Future<Void> updatePage(String page, String row) {
    return writes.update(page, origin.pageOf(row));
  }

  public WritePath writes() {
    return writes;
  }

  public Modes modes() {
    return modes;
  }

  public Mode mode() {
    return modes.table().modeOf(CACHE);
  }

  public Future<Void> invalidate(Invalidation invalidation) {
    List<String> keys =
        invalidation.isSoft() ? List.of() : invalidation.getKeys().getOrDefault(CACHE, List.of());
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
    writes.close();
    reads.close();
    modes.stop();
    election.resign();
    return coherence.stop();
  }

  /** Whether it has neither stopped nor crashed. It may be frozen. */
  public boolean isAlive() {
    return !stopped && !loop.hasCrashed();
  }

  /** What a node that has had nothing to do for a while should not have. */
  public List<String> leftovers() {
    CacheState state = reads.state();
    // The next sync, sweep and exchange of modes, that exchange's timeout, and the start of a ride;
    // with write-behind, also the next look at the queue.
    int idleTimers = stopped ? 0 : 5 + (behind ? 1 : 0) + (link.isDialling() ? 1 : 0);
    return Map.of(
            "flights",
            state.flights(),
            "permits",
            state.runningLoads() + state.waitingLoads(),
            "elections",
            election.size(),
            "waits",
            cycles.size(),
            "invalidations",
            coherence.isIdle() ? 0 : 1,
            "writes",
            writes.isIdle() || stopped ? 0 : 1,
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

  long address() {
    return address;
  }

  SimSetup setup() {
    return setup;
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
