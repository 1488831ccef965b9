package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.CorralException;
import io.corral.CorralListener;
import io.corral.CorralOptions;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.bus.BusService;
import io.corral.impl.codec.Codecs;
import io.corral.impl.coherence.Position;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.http.Downloads;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.metrics.NodeMetrics;
import io.corral.impl.metrics.Outcome;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.origin.Threads;
import io.corral.impl.request.ModeChange;
import io.corral.impl.vertx.Internals;
import io.corral.spi.CallerCache;
import io.corral.spi.ChangeSource;
import io.corral.spi.LogPosition;
import io.corral.spi.RawCache;
import io.corral.spi.RawReads;
import io.corral.spi.Reservation;
import io.corral.spi.RunningNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.micrometer.backends.BackendRegistries;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One running node: its engine, its caches and its address on the bus. Any thread may call it. */
final class Node implements RunningNode {
  private static final Logger LOG = System.getLogger(Node.class.getName());
  private static final long DRAIN_TIMEOUT = SECONDS.toNanos(3);
  private static final long DRAIN_POLL = MILLISECONDS.toNanos(10);

  private final CorralOptions options;
  private final NodeLoop loop;
  private final Engine engine;
  private final NodeMetrics metrics;
  private final Map<String, NodeCache> caches;
  private final DeclaredKeys declaredKeys = new DeclaredKeys();

  private final Edges edges;
  private final Reports reports;
  private final Doors doors;
  private final BusService service;
  private final Forwarding forwarding;
  private final ExitHook exitHook;
  private final ContextCallers callers;
  private final Account bodies;
  private final Invalidations invalidations;
  private final OperatorCalls operators;
  private final Downloads downloads;
  private final Downloads unsent;
  private final SpareLoop spare;
  private boolean closed;
  private volatile boolean hasTypedCaches;

  private Node(Vertx vertx, CorralOptions options, NodeLoop loop) {
    this.options = options;
    this.loop = loop;
    this.caches = new ConcurrentHashMap<>();
    this.engine = new Engine(vertx, loop, options, caches::containsKey);
    this.callers = new ContextCallers(vertx);
    this.spare = new SpareLoop(vertx);
    this.bodies = engine.budget().urgentAccount(Use.BODIES, null);
    this.operators = new OperatorCalls(loop, engine.budget(), callers);
    this.downloads =
        new Downloads(loop, engine.budget(), engine.budget().operatorsAccount(Use.RESPONSES));
    this.unsent =
        new Downloads(loop, engine.budget(), engine.budget().account(Use.RESPONSES, null));
    this.doors = new Doors(vertx, loop, options.getAddress(), engine.namespace());
    this.exitHook = new ExitHook(loop, engine, this::reads, this::isIdle);
    this.metrics =
        new NodeMetrics(
            meterRegistry(),
            loop,
            engine.core().coherence(),
            engine.budget(),
            engine.redisCounts(),
            engine.directory().undeclared());
    metrics.watch(engine.core().streams());
    this.edges =
        new Edges(
            options.getEdges(),
            engine,
            doors,
            metrics,
            () -> caches.values().stream().map(NodeCache::options));
    this.reports = new Reports(vertx, options, engine, edges, caches);
    this.invalidations = new Invalidations(loop, engine, caches, metrics, reports);
    this.service = doors.service("", BusActions.of(this, loop, reports));
    this.forwarding = new Forwarding(loop, engine, doors, caches);
  }

  /** Starts a node. One that cannot start has been closed by the time that the future fails. */
  static Future<Node> start(Vertx vertx, NodeLoop loop, CorralOptions options) {
    return loop.call(() -> new Node(vertx, options, loop).join());
  }

  private Future<Node> join() {
    return engine
        .start()
        .onSuccess(joined -> edges.start())
        .compose(
            ready ->
                loop.within(Engine.REGISTRATION_TIMEOUT, onLoop(service.open())).otherwiseEmpty(),
            refusal -> close().transform(closed -> failedFuture(refusal)))
        .map(this);
  }

  @Override
  public Vertx vertx() {
    return doors.context().owner();
  }

  @Override
  public String namespace() {
    return engine.namespace();
  }

  @Override
  public void showInStatus(String name, Supplier<@Nullable JsonObject> state) {
    reports.show(name, state);
  }

  @Override
  public Reservation reserve() {
    return new AccountReservation(bodies);
  }

  @Override
  public Reservation reserveForOperator(String kind) {
    return operators.reserve(kind);
  }

  @Override
  public Future<Void> send(HttpServerRequest request, String mediaType, byte[] body) {
    return downloads.send(request, mediaType, body, () -> {});
  }

  @Override
  public void watchUnsent(HttpServerRequest request) {
    unsent.watchUnsent(request);
  }

  @Override
  public @Nullable String redisRefusal() {
    return engine.redisRefusal();
  }

  @Override
  public @Nullable MeterRegistry meterRegistry() {
    MeterRegistry registry = options.getMeterRegistry();
    return registry != null ? registry : BackendRegistries.getDefaultNow();
  }

  /** Checks the options of one more user of this node, and declares their caches. */
  Future<Void> adopt(CorralOptions more) {
    Conflicts.check(options, more);
    List<NodeCache> declared = new ArrayList<>();
    more.getCaches().forEach((name, cache) -> declared.add(declare(name, cache, null, this)));
    Future<?> listening = Future.all(declared.stream().map(NodeCache::listening).toList());
    return loop.call(
        () ->
            loop.within(Engine.REGISTRATION_TIMEOUT, onLoop(listening))
                .transform(
                    any ->
                        Future.all(
                            declared.stream().map(cache -> cache.writes().checked()).toList()))
                .mapEmpty());
  }

  /**
   * Returns the cache of this name, making it if this is its first declaration. One whose declarers
   * have all gone gives way to other options, so that a verticle can be redeployed with them.
   */
  synchronized NodeCache declare(
      String name, CacheOptions given, @Nullable Codec<?> codec, Object declarer) {
    if (closed) {
      throw new IllegalStateException("this Corral node is closed");
    }
    CacheOptions copy = new CacheOptions(given);
    CorralOptions alone = new CorralOptions().addCache(name, copy);
    options.getEdges().forEach(alone::addEdge);
    alone.check();
    NodeCache old = caches.get(name);
    if (old != null) {
      try {
        old.adopt(copy, codec, declarer);
        return old;
      } catch (IllegalArgumentException conflict) {
        if (old.isDeclared()) {
          throw conflict;
        }
        old.closeDoor();
        loop.execute(old::close);
      }
    }

    engine.expectValuesOf(copy.getMaxValueSize());
    warnIfItCannotFill(name, copy);
    NodeCache cache =
        new NodeCache(
            new NodeCache.Parts(name, copy, loop, engine, doors, edges, declaredKeys),
            metrics.cache(name));
    cache.startAudit(
        key -> invalidations.run(new Invalidation().key(name, key), Scopes.UNKNOWN_TAGS),
        engine.core().streams());
    caches.put(name, cache);
    cache.adopt(copy, codec, declarer);
    return cache;
  }

  private void warnIfItCannotFill(String name, CacheOptions cache) {
    Budget budget = engine.budget();
    if (cache.getLocalMaxSize()
        > Math.max(budget.forTiers(), new CacheOptions().getLocalMaxSize())) {
      LOG.log(
          Level.WARNING,
          "Cache %s has a localMaxSize of %s, but a maxMemory of %s leaves %s for all local tiers"
              .formatted(
                  name,
                  Sizes.format(cache.getLocalMaxSize()),
                  Sizes.about(budget.limit()),
                  Sizes.about(budget.forTiers())));
    }
  }

  DeclaredKeys declaredKeys() {
    return declaredKeys;
  }

  /** The cache of this name, or else it throws. One whose declarers have all gone is unknown. */
  NodeCache declared(String name) {
    NodeCache cache = caches.get(name);
    if (cache == null || !cache.isDeclared()) {
      List<String> names =
          caches.values().stream()
              .filter(NodeCache::isDeclared)
              .map(NodeCache::name)
              .sorted()
              .toList();
      throw new CorralException(
          ErrorCode.UNKNOWN_CACHE,
          "cache " + Text.quote(name) + " is not declared; this node has " + names);
    }
    return cache;
  }

  /** Ends a declaration, and withdraws its loader. The cache keeps its values. */
  void withdraw(String name, Object declarer) {
    NodeCache cache = caches.get(name);
    if (cache != null) {
      cache.withdraw(declarer);
    }
  }

  @Override
  public RawCache cache(String name) {
    NodeCache cache = caches.get(name);
    if (cache == null) {
      throw new CorralException(
          ErrorCode.UNKNOWN_CACHE,
          "cache "
              + Text.quote(name)
              + " is not declared; this node has "
              + new TreeSet<>(caches.keySet()));
    }
    return new UntypedCache(cache);
  }

  @Override
  public void declare(String name, CacheOptions options) {
    declare(name, options, null, this);
  }

  @Override
  public <V> CallerCache<V> valuesOf(String cache, String label, Type type) {
    return new LabelledCache<>(vertx(), declared(cache), label, Codecs.allFields(type));
  }

  @Override
  public boolean hasTypedCaches() {
    return hasTypedCaches;
  }

  @Override
  public LogPosition position() {
    return new LabelledCache.Noted(Position.of(engine.core().coherence(), loop));
  }

  @Override
  public <T extends @Nullable Object> Future<T> toBlockOn(Supplier<Future<T>> call) {
    return spare.call(call);
  }

  @Override
  public Executor currentLoad() {
    return Threads.inCurrentContext();
  }

  @Override
  public Future<RawReads> reads(String name, long held) {
    return forwarding.reads(name, held);
  }

  Future<Void> invalidate(Invalidation invalidation) {
    return invalidate(invalidation, 0);
  }

  @Override
  public Future<Void> invalidate(Invalidation invalidation, long held) {
    return callers.bind(invalidations.run(invalidation, Scopes.UNKNOWN_TAGS, held));
  }

  Future<Void> barrier() {
    return callers.bind(invalidations.barrier());
  }

  @Override
  public ChangeSource.Attachment attach(ChangeSource source) {
    return new SourceAttachment(loop, engine.core().streams(), invalidations, source);
  }

  @Override
  public Future<Void> forgetSource(String name) {
    return operators.run(() -> engine.core().streams().forget(name));
  }

  Future<Void> addListener(CorralListener listener) {
    engine.listeners().add(listener);
    return loop.call(engine.announcements()::greet);
  }

  void removeListener(CorralListener listener) {
    engine.listeners().remove(listener);
  }

  Future<Void> setMode(ModeChange change) {
    String cache = Objects.requireNonNullElse(change.cache(), ModeTable.ALL_CACHES);
    return operators.run("mode", () -> engine.core().modes().set(cache, change.mode()));
  }

  Future<JsonObject> status() {
    return status(Audience.OPERATOR);
  }

  Future<JsonObject> status(Audience audience) {
    return operators.run("status", () -> reports.status(audience)).map(JsonObject::copy);
  }

  Future<JsonObject> inspect(String cache, String key) {
    return operators.run(() -> reports.inspect(cache, key));
  }

  Future<JsonObject> top(String cache) {
    return operators.run(() -> reports.top(cache));
  }

  OperatorCalls operators() {
    return operators;
  }

  /** Java has declared a cache. Its loader may read the others, and theirs may read it. */
  synchronized void onTyped() {
    hasTypedCaches = true;
    List<NodeCache> typed = caches.values().stream().filter(NodeCache::isTyped).toList();
    if (typed.size() > 1) {
      typed.forEach(NodeCache::mayNest);
    }
  }

  @Override
  public Future<Void> dismiss(String node) {
    return operators.run(() -> reports.dismiss(node));
  }

  /** Closes the doors, gives the calls under way a moment to end, and leaves the cluster. */
  Future<Void> close() {
    synchronized (this) {
      closed = true;
    }
    service.close();
    caches.values().forEach(NodeCache::closeDoor);
    loop.execute(() -> caches.values().forEach(cache -> cache.writes().path().hurry()));
    return loop.call(
        () ->
            loop.until(this::isIdle, DRAIN_POLL, DRAIN_TIMEOUT)
                .compose(
                    drained -> {
                      caches.values().forEach(NodeCache::close);
                      doors.close();
                      metrics.close();
                      reports.close();
                      return engine.stop();
                    })
                .andThen(stopped -> exitHook.remove()));
  }

  private boolean isIdle() {
    return loop.isIdle()
        && engine.core().coherence().isIdle()
        && edges.isIdle()
        && caches.values().stream().allMatch(NodeCache::isIdle);
  }

  /** A number that grows with every read that ends. */
  private long reads() {
    return caches.values().stream()
        .flatMapToLong(
            cache -> Arrays.stream(Outcome.values()).mapToLong(cache.metrics().reads()::count))
        .sum();
  }

  /** The future's result, delivered on the loop. Call it there. */
  private <T> Future<T> onLoop(Future<T> future) {
    Promise<T> promise = Internals.promise(vertx());
    future.onComplete(promise);
    return promise.future();
  }
}
