package io.corral.impl;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralOptions;
import io.corral.RedisConfig;
import io.corral.impl.bus.CacheDirectory;
import io.corral.impl.bus.Inquiries;
import io.corral.impl.bus.NodeBus;
import io.corral.impl.cache.EntryStore;
import io.corral.impl.cache.ModeTable;
import io.corral.impl.cache.Modes;
import io.corral.impl.cache.PeerTier;
import io.corral.impl.cache.Protocol;
import io.corral.impl.cache.Ttls;
import io.corral.impl.coherence.Ask;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.Notice;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.SoloLog;
import io.corral.impl.coherence.Vouch;
import io.corral.impl.flight.Ballot;
import io.corral.impl.flight.Cycles;
import io.corral.impl.flight.Election;
import io.corral.impl.flight.Probe;
import io.corral.impl.flight.Verdict;
import io.corral.impl.purge.Cursors;
import io.corral.impl.redis.Dialer;
import io.corral.impl.redis.RedisCounts;
import io.corral.impl.redis.RedisStore;
import io.corral.impl.write.MemoryQueue;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Future;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.json.JsonObject;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The protocol of one node, wired to Redis and the event bus. Make and use it on the loop. */
final class Engine {
  private static final Logger LOG = System.getLogger(Engine.class.getName());

  /** Registering an address stalls while a member is frozen. The node works meanwhile. */
  static final long REGISTRATION_TIMEOUT = SECONDS.toNanos(2);

  private final Loop loop;
  private final String namespace;
  private final long lease;
  private final Map<String, WriteQueue> memoryQueues = new ConcurrentHashMap<>();
  private final WitnessLookup witnesses;
  private final NodeBus bus;
  private final @Nullable RedisStore redis;
  private final Protocol protocol;
  private final CacheDirectory directory;
  private final RedisCounts redisCounts = new RedisCounts();

  Engine(VertxInternal vertx, Loop loop, CorralOptions options, Predicate<String> declares) {
    this.loop = loop;
    long self = new SecureRandom().nextLong() | 1;
    this.namespace = Objects.requireNonNullElse(options.getNamespace(), "default");
    RedisConfig config = options.getRedis();
    this.lease = config == null ? SoloLog.LEASE : options.getLease().toNanos();
    this.witnesses = new WitnessLookup(vertx, loop);
    boolean rides = options.hasRideThrough() || witnesses.hasList();
    Settings settings =
        new Settings(
            lease,
            options.getLogWindow(),
            rides ? options.getRideThrough().toNanos() : 0,
            !options.hasRideThrough());
    if (config != null && !vertx.isClustered()) {
      LOG.log(
          Level.WARNING,
          "This node has Redis but no cluster. Reads stay fresh, but if there are other nodes,"
              + " invalidations are slow to confirm and each node loads for itself");
    }
    this.redis =
        config == null
            ? null
            : new RedisStore(
                new Dialer(vertx, loop, config, redisCounts),
                namespace,
                settings,
                options.getFailoverOverlap());
    this.bus = new NodeBus(vertx.eventBus(), namespace, self);
    Coherence coherence =
        new Coherence(
            self,
            settings,
            witnesses,
            options.getConfirmTimeout().toNanos(),
            loop,
            redis == null ? new SoloLog(loop) : redis.log(),
            bus.peers(Void.class),
            bus.peers(Vouch.class));
    Election election = new Election(loop, coherence.roster(), bus.peers(Verdict.class));
    EntryStore entries = redis == null ? EntryStore.NONE : redis.entries();
    Cycles cycles = new Cycles(loop, election, bus.peers(Void.class));
    Modes.Store modeStore = redis == null ? Future::succeededFuture : redis.modes();
    Modes modes =
        new Modes(
            loop,
            coherence,
            modeStore,
            bus.peers(ModeTable.class),
            options.getConfirmTimeout().toNanos());
    PeerTier peers = new PeerTier(loop, coherence, bus.peers(PeerTier.Held.class));
    this.protocol =
        new Protocol(
            loop, coherence, election, cycles, modes, new Ttls(), entries, peers, loop::execute);
    this.directory = new CacheDirectory(bus, coherence.roster(), declares);
    bus.route(Notice.class, coherence);
    bus.route(Ask.class, coherence.voucher());
    bus.route(Probe.class, cycles);
    bus.route(ModeTable.class, modes);
    bus.route(Ballot.class, election);
    bus.route(PeerTier.Wanted.class, peers);
  }

  String namespace() {
    return namespace;
  }

  Protocol protocol() {
    return protocol;
  }

  Cursors cursors() {
    return redis == null ? Cursors.ALONE : redis.cursors();
  }

  long lease() {
    return lease;
  }

  /** A cache's write-behind queue. Any thread may ask. */
  WriteQueue queue(String cache) {
    if (redis != null) {
      return redis.queue(cache);
    }
    long started = MILLISECONDS.toNanos(System.currentTimeMillis()) - loop.now();
    return memoryQueues.computeIfAbsent(
        cache, absent -> new MemoryQueue(() -> started + loop.now()));
  }

  CacheDirectory directory() {
    return directory;
  }

  /** Sets what answers other nodes' questions, and returns the way to ask them. */
  Inquiries inquiries(Function<JsonObject, Future<JsonObject>> answers) {
    return new Inquiries(loop, bus, protocol.coherence().roster(), answers);
  }

  /** What a Redis that was down at the start has turned out to lack. Any thread may ask. */
  @Nullable String redisRefusal() {
    return redis == null ? null : redis.refusal();
  }

  RedisCounts redisCounts() {
    return redisCounts;
  }

  /** Listens first, so that no node finds this one on the roster before it can be reached. */
  Future<Void> start() {
    Future<?> lookedUp = redis == null ? Future.succeededFuture() : witnesses.start();
    return loop.within(REGISTRATION_TIMEOUT, Future.join(bus.listen(), lookedUp))
        .transform(listening -> protocol.coherence().start())
        // After a refusal too, since the check names the missing command and the log does not.
        .transform(
            joined ->
                (redis == null ? Future.<Void>succeededFuture() : redis.check())
                    .compose(fit -> Future.<Void>future(same -> same.handle(joined))))
        .compose(joined -> protocol.modes().start());
  }

  /** Hands over its flights and leaves the roster. Reads go on, straight to the origin. */
  Future<Void> leave() {
    protocol.election().resign();
    return protocol.coherence().leave();
  }

  Future<Void> stop() {
    witnesses.stop();
    protocol.modes().stop();
    protocol.election().resign();
    return protocol
        .coherence()
        .stop()
        .compose(left -> loop.within(REGISTRATION_TIMEOUT, bus.close()).otherwiseEmpty())
        .andThen(
            closed -> {
              if (redis != null) {
                redis.close();
              }
            });
  }
}
