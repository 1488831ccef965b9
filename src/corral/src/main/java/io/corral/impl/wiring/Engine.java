package io.corral.impl.wiring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralOptions;
import io.corral.RedisConfig;
import io.corral.impl.bus.Announcements;
import io.corral.impl.bus.CacheDirectory;
import io.corral.impl.bus.EventBusTransport;
import io.corral.impl.bus.Inquiries;
import io.corral.impl.bus.NodeBus;
import io.corral.impl.bus.PubSubTransport;
import io.corral.impl.bus.Transport;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.SoloLog;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.core.NodeCore;
import io.corral.impl.memory.Budget;
import io.corral.impl.observe.Listeners;
import io.corral.impl.observe.Tracing;
import io.corral.impl.purge.Cursors;
import io.corral.impl.redis.Dialer;
import io.corral.impl.redis.RedisCounts;
import io.corral.impl.redis.RedisStore;
import io.corral.impl.tier.EntryStore;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.corral.impl.write.MemoryQueue;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The core of one node, wired to Redis and the other nodes. Make and use it on the loop. */
final class Engine {
  /** Registering an address stalls while a member is frozen. The node works meanwhile. */
  static final long REGISTRATION_TIMEOUT = SECONDS.toNanos(2);

  private final Loop loop;
  private final String namespace;
  private final Map<String, WriteQueue> memoryQueues = new ConcurrentHashMap<>();
  private final WitnessLookup witnesses;
  private final Budget budget;
  private final AtomicLong largestValue = new AtomicLong(1);
  private final Transport transport;
  private final NodeBus bus;
  private final @Nullable RedisStore redis;
  private final NodeCore core;
  private final CacheDirectory directory;
  private final Listeners listeners;
  private final Announcements announcements;
  private final Tracing tracing;
  private final RedisCounts redisCounts = new RedisCounts();

  Engine(Vertx vertx, Loop loop, CorralOptions options, Predicate<String> declares) {
    this.loop = loop;
    this.budget = budgetOf(options);
    long self = new SecureRandom().nextLong() | 1;
    this.namespace = Objects.requireNonNullElse(options.getNamespace(), "default");
    RedisConfig config = options.getRedis();
    long lease = config == null ? SoloLog.LEASE : options.getLease().toNanos();
    this.witnesses = new WitnessLookup(vertx, loop);
    boolean rides = options.hasRideThrough() || witnesses.hasList();
    Settings settings =
        new Settings(
            lease,
            options.getLogWindow(),
            rides ? options.getRideThrough().toNanos() : 0,
            !options.hasRideThrough());
    this.redis =
        config == null
            ? null
            : new RedisStore(
                new Dialer(vertx, loop, config, redisCounts),
                namespace,
                settings,
                options.getFailoverOverlap(),
                () -> (int) Math.min(Integer.MAX_VALUE, budget.forWork() / largestValue.get()));
    this.transport =
        redis == null || vertx.isClustered()
            ? new EventBusTransport(vertx.eventBus(), namespace, self)
            : new PubSubTransport(loop, redis.channels(), self);
    this.bus = new NodeBus(transport, self, budget);
    this.core =
        new NodeCore(
            self,
            settings,
            options.getConfirmTimeout().toNanos(),
            budget,
            new NodeCore.Outside(
                loop,
                redis == null ? new SoloLog(loop) : redis.log(),
                redis == null ? EntryStore.NONE : redis.entries(),
                redis == null ? Future::succeededFuture : redis.modes(),
                redis == null ? Future::succeededFuture : redis.streams(),
                bus,
                witnesses,
                loop::execute));
    this.directory = new CacheDirectory(bus, core.coherence().roster(), declares);
    this.listeners = new Listeners(budget);
    this.announcements = new Announcements(loop, bus, core.coherence().roster(), listeners, budget);
    this.tracing = Tracing.of(Internals.verticleContext(vertx));
  }

  private static Budget budgetOf(CorralOptions options) {
    Long set = options.getMaxMemory();
    long heap = Runtime.getRuntime().maxMemory();
    if (set != null && set >= heap) {
      throw new IllegalArgumentException(
          "maxMemory is %s, and the heap only %s; lower it, or raise -Xmx"
              .formatted(Sizes.format(set), Sizes.about(heap)));
    }
    return new Budget(set != null ? set : Budget.defaultLimit());
  }

  Budget budget() {
    return budget;
  }

  /** A cache has been declared whose entries in Redis may be so large. Any thread may call this. */
  void expectValuesOf(long maxValueSize) {
    largestValue.accumulateAndGet(maxValueSize, Math::max);
  }

  String namespace() {
    return namespace;
  }

  Transport transport() {
    return transport;
  }

  NodeBus bus() {
    return bus;
  }

  NodeCore core() {
    return core;
  }

  Cursors cursors() {
    return redis == null ? Cursors.ALONE : redis.cursors();
  }

  /** A cache's write-behind queue. Any thread may ask. */
  WriteQueue queue(String cache) {
    if (redis != null) {
      return redis.queue(cache);
    }
    long started = MILLISECONDS.toNanos(System.currentTimeMillis()) - loop.now();
    return memoryQueues.computeIfAbsent(
        cache,
        absent ->
            new MemoryQueue(
                () -> started + loop.now(), budget.account(Use.WRITES, cache).openForAQueue()));
  }

  Listeners listeners() {
    return listeners;
  }

  Announcements announcements() {
    return announcements;
  }

  Tracing tracing() {
    return tracing;
  }

  CacheDirectory directory() {
    return directory;
  }

  /** Sets what answers other nodes' questions, and returns the way to ask them. */
  Inquiries inquiries(Function<JsonObject, Future<JsonObject>> answers) {
    return new Inquiries(loop, bus, core.coherence().roster(), answers);
  }

  /** What a Redis that was down at the start has turned out to lack. Any thread may ask. */
  @Nullable String redisRefusal() {
    String ofCheck = redis == null ? null : redis.refusal();
    return ofCheck != null ? ofCheck : core.coherence().refusal();
  }

  RedisCounts redisCounts() {
    return redisCounts;
  }

  /** Listens first, so that no node finds this one on the roster before it can be reached. */
  Future<Void> start() {
    Future<?> lookedUp = redis == null ? Future.succeededFuture() : witnesses.start();
    return loop.within(REGISTRATION_TIMEOUT, Future.join(bus.listen(), lookedUp))
        .transform(listening -> core.start(redis == null ? Future::succeededFuture : redis::check));
  }

  Future<Void> stop() {
    witnesses.stop();
    listeners.close();
    return core.stop()
        .compose(left -> loop.within(REGISTRATION_TIMEOUT, transport.close()).otherwiseEmpty())
        .andThen(
            closed -> {
              if (redis != null) {
                redis.close();
              }
            });
  }
}
