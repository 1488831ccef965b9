package io.corral.sim;

import io.corral.CacheOptions;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.Mode;
import io.corral.Source;
import io.corral.impl.audit.Auditor;
import io.corral.impl.changes.Streams;
import io.corral.impl.codec.Decoder;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.core.CacheCore;
import io.corral.impl.core.NodeCore;
import io.corral.impl.election.Election;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import io.corral.impl.metrics.CacheMetrics;
import io.corral.impl.metrics.UnreadMetrics;
import io.corral.impl.mode.Modes;
import io.corral.impl.read.CacheState;
import io.corral.impl.read.Callers;
import io.corral.impl.read.Query;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.write.Change;
import io.corral.impl.write.WritePath;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/** A node's core, with one cache, on a simulated loop, link and bus. */
public final class SimNode {
  public static final String CACHE = "product";

  /** There is one thread, so a result needs no carrying back. */
  private static final Callers ON_THE_SPOT =
      new Callers() {
        @Override
        public <T> Promise<T> promise() {
          return Promise.promise();
        }

        @Override
        public <T> Future<T> bind(Future<T> result) {
          return result;
        }
      };

  private final String name;
  private final long id;
  private final long address;
  private final SimSetup setup;
  private final SimLoop loop;
  private final SimLink link;
  private final SimOrigin.Loader loader;
  private final Budget budget;
  private final SimPubSub pubSub;
  private final NodeCore core;
  private final CacheCore cache;
  private final CacheMetrics metrics;
  private final Decoder<Rows> decoder;
  private final SimWrites origin;
  private final boolean behind;
  private final boolean batches;
  private final Future<Void> ready;
  private final SimAudit audit;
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
    this.batches = cluster.batches;
    if (batches) {
      loop.takeBatches();
    }
    this.link = new SimLink(cluster, loop, setup);
    this.loader = cluster.origin().new Loader(this);
    this.origin = cluster.writes();
    this.behind = options.writesBehind();
    this.budget = new Budget(cluster.maxMemory());
    this.pubSub = cluster.usesPubSub() ? new SimPubSub(cluster, this) : null;
    this.core =
        new NodeCore(
            id,
            setup.settings(),
            World.seconds(10),
            budget,
            new NodeCore.Outside(
                loop,
                link,
                link,
                link,
                cluster.usesStreams() ? link::report : Future::succeededFuture,
                pubSub == null ? cluster.bus().connect(this) : pubSub.connect(),
                () -> cluster.witnessesOf(address, setup.settings()),
                Runnable::run));
    this.metrics = UnreadMetrics.ofACache(loop);
    this.cache =
        core.open(
            CACHE,
            options,
            new SimQueue(link, origin),
            origin.sinkOf(this),
            metrics,
            batches ? new SimCrossing(world, loop) : ON_THE_SPOT);
    this.decoder = Rows.decoder(cache.tiers().weights());
    this.audit = options.getAudit() == null ? null : new SimAudit(cluster, this, options, metrics);
    this.ready = core.start(Future::succeededFuture);
  }

  /** The local copy that a read would get. Looking starts no load. */
  public Copy hit(String key) {
    Copy copy = cache.tiers().find(key, loop.now());
    return copy != null && copy.isUnexpired(loop.now()) ? copy : null;
  }

  /**
   * Takes the way of {@code CorralCache.get} for a plain hit, and otherwise that of {@code
   * getEntry}.
   */
  public Future<Answer> get(String key) {
    Copy copy = hit(key);
    if (batches && isQuietHit(key, copy)) {
      onServed(key);
      return Future.succeededFuture(Answer.of(copy, Source.LOCAL));
    }
    if (copy == null || !copy.isCalm(loop.now()) || !copy.isReadable()) {
      return cache.reader().read(key, Query.of(loader), this::decoded);
    }
    Future<Rows> got = cache.reader().get(key, Query.of(loader), decoder);
    if (!got.succeeded() || !Objects.equals(got.result(), decoder.valueOf(copy))) {
      throw new AssertionError("Fresh: a hit of " + key + " is not the value of its copy");
    }
    onServed(key);
    return Future.succeededFuture(Answer.of(copy, Source.LOCAL));
  }

  /** The ways to a hit that start no refresh, as the starter takes them. */
  private boolean isQuietHit(String key, Copy copy) {
    Future<Rows> shared = cache.reader().getShared(key, decoder);
    Future<Rows> got =
        shared != null ? shared : cache.reader().getDecoded(key, Query.of(loader), decoder);
    if (got != null && (copy == null || !Objects.equals(got.result(), decoder.valueOf(copy)))) {
      throw new AssertionError("Fresh: a hit of " + key + " is not the value of a valid copy");
    }
    return got != null && copy.isCalm(loop.now());
  }

  /** Reads keys together, as a caller does, or as the loader of {@code parent}. */
  public Map<String, Future<Answer>> getAll(List<String> keys, Parent parent) {
    Query query = parent == null ? Query.of(loader) : Query.of(loader).from(parent);
    if (batches) {
      Future<Map<String, Answer>> all =
          cache.reader().readAll(keys, query, Sizes.GB, this::decoded);
      Map<String, Future<Answer>> each = new LinkedHashMap<>();
      keys.forEach(key -> each.put(key, all.map(answers -> answers.get(key))));
      return each;
    }
    return keys.size() == 1
        ? Map.of(keys.get(0), cache.reader().read(keys.get(0), query, this::decoded))
        : cache.reader().readEach(keys, query, this::decoded, () -> true);
  }

  /** Gives null if no tier has the key. */
  public Future<Answer> getIfPresent(String key) {
    return cache.reader().readIfPresent(key, Query.of(loader), this::decoded);
  }

  private Answer decoded(Answer answer) {
    decoder.valueOf(answer.copy());
    onServed(answer.copy().key());
    return answer;
  }

  private void onServed(String key) {
    if (audit != null) {
      audit.onServed(key);
    }
  }

  public Auditor auditor() {
    return audit.auditor();
  }

  public Future<Void> warm(List<String> keys) {
    return cache.reader().warm(keys, loader);
  }

  /** Writes the next version of a row through the writer, and returns its number. */
  public Future<Integer> put(String key) {
    Content row = SimWrites.blankRow(key);
    return admitWrite(charge -> writes().put(key, row, charge, TraceSpan.NONE))
        .map(confirmed -> SimWrites.versionOf(row));
  }

  /** The same, with a write of the caller's own. */
  public Future<Integer> update(String key) {
    Content row = SimWrites.blankRow(key);
    return admitWrite(
            charge -> writes().update(key, origin.updateOf(this, row), charge, TraceSpan.NONE))
        .map(confirmed -> SimWrites.versionOf(row));
  }

  Future<Void> update(String key, Origin write) {
    return admitWrite(charge -> writes().update(key, write, charge, TraceSpan.NONE));
  }

  Future<Answer> get(String key, Origin own) {
    return cache.reader().read(key, Query.of(own), this::decoded);
  }

  /** Writes a page that shows a row as it is now, and says nothing of that. */
  public Future<Void> updatePage(String page, String row) {
    return admitWrite(charge -> writes().update(page, origin.pageOf(row), charge, TraceSpan.NONE));
  }

  private Future<Void> admitWrite(Function<Charge, Future<Void>> write) {
    return budget.account(Use.WRITES, CACHE).admit(Change.costOf(0), write);
  }

  public Budget budget() {
    return budget;
  }

  public WritePath writes() {
    return cache.writes();
  }

  public Modes modes() {
    return core.modes();
  }

  public Streams streams() {
    return core.streams();
  }

  public Future<Void> barrier() {
    return core.barriers().await();
  }

  public Mode mode() {
    return modes().table().modeOf(CACHE);
  }

  public Future<Void> invalidate(Invalidation invalidation) {
    return invalidate(invalidation, Scopes.UNKNOWN_TAGS);
  }

  Future<Void> invalidate(Invalidation invalidation, long unknown) {
    return core.invalidator()
        .invalidate(
            invalidation,
            invalidation.getKeys(),
            unknown,
            budget.urgentAccount(Use.INVALIDATIONS, CACHE),
            /* held= */ 0,
            any -> 1,
            Supplier::get);
  }

  public Future<Void> invalidate(String key) {
    return invalidate(new Invalidation().key(CACHE, key));
  }

  /** Leaves the roster, and goes on taking calls. */
  public void leave() {
    stopped = true;
    core.leave();
  }

  /** Leaves, and fails its calls. */
  public Future<Void> stop() {
    stopped = true;
    if (audit != null) {
      audit.auditor().close();
    }
    cache.close();
    return pubSub == null ? core.stop() : core.stop().andThen(left -> pubSub.close());
  }

  /** Whether it has neither stopped nor crashed. It may be frozen. */
  public boolean isAlive() {
    return !stopped && !loop.hasCrashed();
  }

  /** What a node that has had nothing to do for a while should not have. */
  public List<String> leftovers() {
    CacheState state = cache.reader().state();
    // The next sync, sweep, review of shares and exchange of modes, that exchange's timeout, the
    // next exchange of streams' reports, the
    // start of a ride, the next look at a queue, and the next check of a subscription.
    int idleTimers =
        stopped ? 0 : 7 + (behind ? 1 : 0) + (link.isDialling() ? 1 : 0) + (pubSub == null ? 0 : 1);
    return Map.of(
            "flights",
            state.flights(),
            "permits",
            state.runningLoads() + state.waitingLoads(),
            "elections",
            election().size(),
            "waits",
            core.cycles().size(),
            "invalidations",
            coherence().isIdle() ? 0 : 1,
            "writes",
            writes().isIdle() || stopped ? 0 : 1,
            "bytes",
            stopped ? 0 : (int) (budget.used() - budget.used(Use.TIERS)),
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
    return coherence().view().isLeased(loop.now());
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

  /** Null for a node on the event bus. */
  public SimPubSub pubSub() {
    return pubSub;
  }

  public SimLink link() {
    return link;
  }

  public SimOrigin.Loader loader() {
    return loader;
  }

  public Coherence coherence() {
    return core.coherence();
  }

  public Election election() {
    return core.election();
  }

  public CacheCore cache() {
    return cache;
  }

  Decoder<Rows> decoder() {
    return decoder;
  }

  public long count(CacheEvent event) {
    return metrics.counters().of(event).sum();
  }

  public Future<Void> ready() {
    return ready;
  }

  @Override
  public String toString() {
    return name;
  }
}
