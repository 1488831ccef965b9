package io.corral.impl.wiring;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Collections.singleton;
import static java.util.Objects.requireNonNull;

import io.corral.AuditOptions;
import io.corral.BatchLoader;
import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.Entry;
import io.corral.Loader;
import io.corral.LoaderOptions;
import io.corral.impl.audit.Auditing;
import io.corral.impl.audit.Auditor;
import io.corral.impl.bus.BusService;
import io.corral.impl.bus.ValuesJson;
import io.corral.impl.changes.Streams;
import io.corral.impl.codec.Codecs;
import io.corral.impl.codec.Decoder;
import io.corral.impl.config.Use;
import io.corral.impl.core.CacheCore;
import io.corral.impl.event.CacheListener;
import io.corral.impl.http.Downloads;
import io.corral.impl.http.Responder;
import io.corral.impl.http.Stalls;
import io.corral.impl.load.Origin;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.metrics.CacheMetrics;
import io.corral.impl.observe.CacheObservers;
import io.corral.impl.origin.ContextOrigin;
import io.corral.impl.origin.DeclaredLoader;
import io.corral.impl.origin.JavaLoader;
import io.corral.impl.origin.Loaders;
import io.corral.impl.origin.Writers;
import io.corral.impl.read.Query;
import io.corral.impl.read.Reader;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Loaded;
import io.corral.spi.Reservation;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One cache of one node, shared by every declaration of it and by every door. */
final class NodeCache {
  private final String name;
  private final CacheOptions options;
  private final Loop loop;
  private final Context doors;
  private final CacheMetrics metrics;
  private final CacheListener listener;
  private final CacheCore core;
  private final CacheWrites writes;
  private final Responder responder;
  private final ValuesJson json;
  private final Account bodies;
  private final Account invalidations;
  private final BusService service;
  private final Loaders loaders = new Loaders(this::onLoaders);

  private final Decoders decoders;
  private final DeclaredKeys declaredKeys;

  /** That of every declaration from Java, as {@link Codecs#describe} names it. */
  private volatile @Nullable String codecName;

  private final Set<Object> declarers = ConcurrentHashMap.newKeySet();
  private @Nullable LoaderOptions declared;

  private volatile boolean doorClosed;
  private volatile boolean canLoad;
  private volatile @Nullable Auditor auditor;

  /** What a cache is made of. */
  record Parts(
      String name,
      CacheOptions options,
      NodeLoop loop,
      Engine engine,
      Doors doors,
      Edges edges,
      DeclaredKeys keys) {}

  NodeCache(Parts parts, CacheMetrics metrics) {
    this.metrics = metrics;
    this.name = parts.name;
    this.declaredKeys = parts.keys;
    this.options = parts.options;
    this.loop = parts.loop;
    this.doors = parts.doors.context();
    this.listener =
        new CacheObservers(
            name,
            options.isTraceKeys(),
            loop,
            metrics,
            parts.engine.tracing(),
            parts.engine.listeners());
    Writers writers = new Writers();
    this.core =
        parts
            .engine
            .core()
            .open(
                name,
                options,
                parts.engine.queue(name),
                writers,
                listener,
                new ContextCallers(doors.owner()));
    this.decoders = new Decoders(core.tiers());
    this.writes = new CacheWrites(parts, core.writes(), writers, decoders::latestCodec, listener);
    Budget budget = parts.engine.budget();
    this.json = new ValuesJson(loop, budget, name);
    this.invalidations = budget.urgentAccount(Use.INVALIDATIONS, name);
    this.bodies = budget.account(Use.BODIES, name);
    this.responder =
        new Responder(
            parts.edges.downstreamOf(options.getHttp()),
            new Downloads(loop, budget, budget.urgentAccount(Use.RESPONSES, name)),
            core.tiers(),
            loop);
    metrics.watch(options, core.reader()::state, core.writes()::backlog);
    this.service = parts.doors.service("." + name, BusActions.of(this));
  }

  /** Starts the audit, if the options ask for one, with what invalidates a key. */
  void startAudit(Consumer<String> invalidate, Streams streams) {
    AuditOptions audit = options.getAudit();
    if (audit != null) {
      long least = Math.max(audit.getGrace().toNanos(), options.getReplicaLag().toNanos());
      // By then, a change stream has brought the invalidation or has had the copy expire.
      LongSupplier grace =
          () ->
              streams.progress().stream()
                  .mapToLong(one -> 2 * one.maxLag())
                  .reduce(least, Math::max);
      auditor =
          new Auditor(
              new Auditing(
                  name,
                  audit.getPerSecond(),
                  grace,
                  tiers(),
                  reader().newReloader(),
                  loaders,
                  listener,
                  invalidate));
    }
    metrics.reads().setAuditor(auditor);
  }

  @Nullable Auditor auditor() {
    return auditor;
  }

  Future<Entry<Content>> getContent(String key) {
    return read(key, Query.of(loaders), answer -> entry(answer, contentOf(answer)));
  }

  /** Answers an HTTP request with the value as it is stored, or with a 404 of this body. */
  Future<Void> respond(
      HttpServerRequest request, String key, Query query, Supplier<Content> ifAbsent) {
    responder.prepare(request);
    return read(key, query.holding(Stalls.costOf(request)), this::checked)
        .compose(answer -> responder.sendStored(request, answer, ifAbsent));
  }

  Future<Answer> getAnswer(String key) {
    return read(key, Query.of(loaders), this::checked);
  }

  /** For a key that has come as text, which must be the text of one of the cache's typed keys. */
  private <T> Future<T> read(String key, Query query, Function<Answer, T> present) {
    return declaredKeys.ifKeys(name, singleton(key), () -> reader().read(key, query, present));
  }

  TierLook look() {
    return new TierLook(core.tiers());
  }

  /** Whether it has a loader. Unlike {@link Loaders}, it allocates nothing to say so. */
  boolean canLoad() {
    return canLoad;
  }

  boolean isClosing() {
    return doorClosed;
  }

  Responder responder() {
    return responder;
  }

  Future<Map<String, Content>> getAllContent(Collection<String> keys) {
    return declaredKeys.ifKeys(
        name, keys, () -> reader().readAll(keys, Query.of(loaders), json.limit(), this::contentOf));
  }

  ValuesJson json() {
    return json;
  }

  /** Pays for the invalidations of this cache alone, so that a flood of them stops no others. */
  Account invalidations() {
    return invalidations;
  }

  Reservation reserve() {
    return new AccountReservation(bodies);
  }

  Future<Void> warm(Collection<String> keys) {
    return declaredKeys.ifKeys(name, keys, () -> reader().warm(keys, loaders));
  }

  CacheWrites writes() {
    return writes;
  }

  String name() {
    return name;
  }

  CacheOptions options() {
    return options;
  }

  Tiers tiers() {
    return core.tiers();
  }

  Reader reader() {
    return core.reader();
  }

  CacheMetrics metrics() {
    return metrics;
  }

  CacheListener listener() {
    return listener;
  }

  Loop loop() {
    return loop;
  }

  Decoders decoders() {
    return decoders;
  }

  Loaders loaders() {
    return loaders;
  }

  <V> Entry<V> entry(Answer answer, @Nullable V value) {
    Copy copy = answer.copy();
    long now = loop.now();
    long left = answer.expiresAt() - now;
    Duration remaining = Duration.ofNanos(answer.stale() ? Math.min(-1, left) : Math.max(0, left));
    Set<String> tags = Set.copyOf(copy.stored().tags());
    return new Entry<>(
        value, answer.source(), Duration.ofNanos(copy.age(now)), remaining, answer.stale(), tags);
  }

  /** A Java loader that runs on this context. */
  <V> Origin originOf(Loader<V> loader, Decoder<V> decoder, Context context) {
    return new ContextOrigin(
        context,
        loop,
        loader instanceof BatchLoader<V>,
        new JavaLoader<>(requireNonNull(loader, "loader"), decoder)::load);
  }

  /** Takes in one more declaration, which may bring the codec or the loader. */
  synchronized void adopt(CacheOptions more, @Nullable Codec<?> offered, Object declarer) {
    Conflicts.check(name, options, more);
    String known = codecName;
    if (known != null && offered != null && !known.equals(Codecs.describe(offered))) {
      throw Conflicts.differs("caches." + name + ".codec", known, Codecs.describe(offered));
    }
    LoaderOptions loader = more.getLoader();
    if (declared != null && loader != null && !declared.equals(loader)) {
      throw Conflicts.differs("caches." + name + ".loader");
    }

    writes.adoptTarget(more.getWriter());
    declarers.add(declarer);
    codecName = offered == null ? known : Codecs.describe(offered);
    if (known == null && offered != null && Codecs.keepsDecoded(offered)) {
      // Until one has been decoded, which may be long after a warming.
      core.tiers().weights().addSample(1, 1);
    }
    if (declared == null && loader != null) {
      DeclaredLoader created = DeclaredLoader.create(doors, name, options, loader);
      declared = loader;
      loaders.put(
          loader,
          new ContextOrigin(
              doors, loop, false, one -> loadDeclared(created, one.get(0)).map(List::of)));
    }
  }

  void withdraw(Object declarer) {
    declarers.remove(declarer);
    decoders.withdraw(declarer);
    loaders.withdraw(declarer);
    writes.writers().withdraw(declarer);
  }

  /** Whether Java has declared it, so that a Java loader could read it. */
  boolean isTyped() {
    return codecName != null;
  }

  /** There are other caches to read, which only a Java loader can. */
  synchronized void mayNest() {
    if (declared == null && loaders.isAvailable()) {
      core.tiers().nesting().suspect();
    }
  }

  boolean isDeclared() {
    return !declarers.isEmpty();
  }

  /** Completes once clients on the event bus can reach this cache, if this node serves it there. */
  Future<Void> listening() {
    return options.isEventBus() && loaders.isAvailable() ? service.open() : succeededFuture();
  }

  /** On the loop. */
  boolean isIdle() {
    return core.isIdle();
  }

  /** On the loop. */
  void close() {
    Auditor audit = auditor;
    if (audit != null) {
      audit.close();
    }
    core.close();
  }

  void closeDoor() {
    doorClosed = true;
    service.close();
  }

  private Future<Loaded> loadDeclared(DeclaredLoader loader, Origin.Request request) {
    Codec<?> known = decoders.latestCodec();
    return loader
        .load(request, known)
        .map(
            loaded ->
                known == null || loaded.content() == null
                    ? loaded
                    : loaded.with(Codecs.adopt(known, loaded.content())))
        .map(
            loaded -> {
              request.incoming().add(loaded.size());
              return loaded;
            });
  }

  /** The value as bytes. If Java has declared its type, it throws unless they decode to that. */
  private @Nullable Content contentOf(Answer answer) {
    Decoder<?> known = decoders.latest();
    if (known != null && !answer.copy().isReadable()) {
      known.valueOf(answer.copy());
    }
    return answer.copy().content();
  }

  private Answer checked(Answer answer) {
    contentOf(answer);
    return answer;
  }

  private void onLoaders(boolean any) {
    canLoad = any;
    if (any && options.isEventBus() && !doorClosed) {
      service.open();
    } else {
      service.close();
    }
  }
}
