package io.corral;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.corral.edge.Edge;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The options of a node. With none set, Corral runs inside one process, without Redis. Setters
 * refuse a senseless value with an {@link IllegalArgumentException} that names the option.
 */
public final class CorralOptions {
  private static final long LEAST_MEMORY = 16 * Sizes.MB;
  private static final Duration DEFAULT_RIDE = Duration.ofSeconds(40);

  /** Its overlap is waited in full, after a failover that takes about as long. */
  private static final Duration RIDE_ON_A_CLUSTER = Duration.ofSeconds(55);

  private @Nullable String namespace;
  private @Nullable RedisConfig redis;
  private String address = "corral";
  private Duration confirmTimeout = Duration.ofSeconds(10);
  private Duration lease = Duration.ofSeconds(2);
  private int logWindow = 250_000;
  private @Nullable Long maxMemory;
  private @Nullable Duration rideThrough;
  private @Nullable Duration failoverOverlap;
  private final Map<String, CacheOptions> caches = new LinkedHashMap<>();
  private final List<Edge> edges = new ArrayList<>();
  private @Nullable MeterRegistry meterRegistry;
  private @Nullable ManualClock clock;

  /** The defaults. */
  public CorralOptions() {}

  /** A copy. */
  public CorralOptions(CorralOptions other) {
    namespace = other.namespace;
    redis = other.redis == null ? null : new RedisConfig(other.redis);
    address = other.address;
    confirmTimeout = other.confirmTimeout;
    lease = other.lease;
    logWindow = other.logWindow;
    maxMemory = other.maxMemory;
    rideThrough = other.rideThrough;
    failoverOverlap = other.failoverOverlap;
    other.caches.forEach((name, cache) -> caches.put(name, new CacheOptions(cache)));
    edges.addAll(other.edges);
    meterRegistry = other.meterRegistry;
    clock = other.clock;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public CorralOptions(JsonObject json) {
    Fields.of(json)
        .string("namespace", this::setNamespace)
        .stringOrObject("redis", this::setRedis, redis -> setRedis(new RedisConfig(redis)))
        .string("address", this::setAddress)
        .duration("confirmTimeout", this::setConfirmTimeout)
        .duration("lease", this::setLease)
        .integer("logWindow", this::setLogWindow)
        .size("maxMemory", this::setMaxMemory)
        .duration("rideThrough", this::setRideThrough)
        .duration("failoverOverlap", this::setFailoverOverlap)
        .object("caches", this::addCaches)
        .objects("edges", edge -> addEdge(Edge.fromJson(edge)))
        .refuseOthers();
  }

  private void addCaches(JsonObject byName) {
    Fields fields = Fields.of(byName);
    for (String name : byName.fieldNames()) {
      addCache(name, new CacheOptions());
      fields.object(name, cache -> addCache(name, new CacheOptions(cache)));
    }
  }

  /**
   * Checks what no single setter can: that required options are set, and that they fit together.
   * Starting a node does this too.
   *
   * @throws IllegalArgumentException naming the first option at fault
   */
  public CorralOptions check() {
    if (redis != null) {
      if (clock != null) {
        throw new IllegalArgumentException(
            "clock and redis are both set, but Redis keeps the real time; leave redis out of this test");
      }
      if (namespace == null) {
        throw new IllegalArgumentException(
            "namespace is missing; with redis it is required, and keeps applications apart");
      }
      Fields.within("redis", redis::check);
      if (redis.getType() == RedisConfig.Type.SENTINEL && failoverOverlap != null) {
        // The Sentinels' word holds for a third of it, and they are asked four times a second.
        Durations.atLeast("failoverOverlap", failoverOverlap, Duration.ofSeconds(3));
      }
    }
    caches.forEach((name, cache) -> Fields.within("caches." + name, () -> check(cache)));
    return this;
  }

  /** What a cache's options must meet as a whole, which none of their setters can check. */
  private void check(CacheOptions cache) {
    cache.getTtl();
    for (String type : cache.getHttp().getEdgeTtls().keySet()) {
      if (!getEdges().isEmpty()
          && getEdges().stream().noneMatch(edge -> edge.type().equals(type))) {
        throw new IllegalArgumentException(
            "http.edgeTtls." + type + " names no type in edges; check its spelling");
      }
    }
  }

  /**
   * Names the application: nodes with the same namespace and Redis share their caches. It is
   * required with Redis, and matches {@code [A-Za-z0-9_.-]{1,64}}.
   */
  public CorralOptions setNamespace(String namespace) {
    this.namespace = Limits.name("namespace", namespace);
    return this;
  }

  public @Nullable String getNamespace() {
    return namespace;
  }

  /** One Redis server, as {@code redis://[[user]:password@]host[:port][/database]}. */
  public CorralOptions setRedis(String url) {
    return setRedis(new RedisConfig(url));
  }

  /** Where Redis is, and how to sign in. */
  public CorralOptions setRedis(RedisConfig redis) {
    this.redis = requireNonNull(redis, "redis");
    return this;
  }

  public @Nullable RedisConfig getRedis() {
    return redis;
  }

  /** The prefix of the event-bus addresses that clients use. The default is {@code corral}. */
  public CorralOptions setAddress(String address) {
    this.address = Limits.notBlank("address", address);
    return this;
  }

  public String getAddress() {
    return address;
  }

  /**
   * How long an invalidation waits for every condition of its success before it fails with {@link
   * ErrorCode#UNCONFIRMED}. The default is 10s.
   */
  public CorralOptions setConfirmTimeout(Duration confirmTimeout) {
    this.confirmTimeout = Durations.positive("confirmTimeout", confirmTimeout);
    return this;
  }

  public Duration getConfirmTimeout() {
    return confirmTimeout;
  }

  /**
   * How long a node may serve cached values without hearing from Redis, which is also how long a
   * frozen node can delay an invalidation. The default is 2s. While nodes differ, the shortest
   * holds.
   */
  public CorralOptions setLease(Duration lease) {
    // A shorter one would lapse between two syncs.
    this.lease = Durations.atLeast("lease", lease, Duration.ofMillis(500));
    return this;
  }

  public Duration getLease() {
    return lease;
  }

  /**
   * How many invalidations the log remembers. Redis keeps about eight times as many more in an
   * archive, and a value there outlives at most those. The default is 250,000.
   */
  public CorralOptions setLogWindow(int records) {
    this.logWindow = Limits.between("logWindow", records, 1, 10_000_000);
    return this;
  }

  public int getLogWindow() {
    return logWindow;
  }

  /**
   * The bytes that this node may hold: its local tiers together, and all work in flight. A call
   * that finds no room fails at once with {@link ErrorCode#OVERLOADED}. The default is two fifths
   * of the heap. It is at least 16MB, and must be less than the heap.
   */
  public CorralOptions setMaxMemory(long bytes) {
    Limits.refuseIf(
        bytes < LEAST_MEMORY,
        "maxMemory is "
            + Sizes.format(bytes)
            + "; it must be at least "
            + Sizes.format(LEAST_MEMORY));
    this.maxMemory = bytes;
    return this;
  }

  /** Returns null if it is left to the size of the heap. */
  public @Nullable Long getMaxMemory() {
    return maxMemory;
  }

  /**
   * How long nodes that all hear each other go on serving from their caches without Redis. Unless
   * it is set, they do so for 40s, or 55s on a Redis Cluster, wherever the cluster's list of
   * members makes that safe. Once set, it holds in any cluster, at a price: on first boot, or when
   * no node has survived a crash or a longer outage, invalidations are applied but stay unconfirmed
   * for up to this long.
   */
  public CorralOptions setRideThrough(Duration rideThrough) {
    this.rideThrough = Durations.atLeast("rideThrough", rideThrough, Duration.ZERO);
    return this;
  }

  public Duration getRideThrough() {
    boolean sharded = redis != null && redis.getType() == RedisConfig.Type.CLUSTER;
    return requireNonNullElse(rideThrough, sharded ? RIDE_ON_A_CLUSTER : DEFAULT_RIDE);
  }

  /** Whether {@link #setRideThrough} has been called. */
  public boolean hasRideThrough() {
    return rideThrough != null;
  }

  /**
   * How long a node may go on using a Redis primary that has been deposed; a new primary is not
   * used for that long. Unless it is set, that is 20s behind one address, 15s under Sentinel, and
   * {@code cluster-node-timeout} + 5s for Redis Cluster; and the first two end after 2s once every
   * node has come along. One that is set is waited in full, at a first start too.
   */
  public CorralOptions setFailoverOverlap(Duration failoverOverlap) {
    this.failoverOverlap = Durations.atLeast("failoverOverlap", failoverOverlap, Duration.ZERO);
    return this;
  }

  /** Returns null if it is left to the type of Redis. */
  public @Nullable Duration getFailoverOverlap() {
    return failoverOverlap;
  }

  /** Declares a cache when the node starts, for clients on the event bus or HTTP. */
  public CorralOptions addCache(String name, CacheOptions options) {
    caches.put(Limits.name("cache name", name), requireNonNull(options, "options"));
    return this;
  }

  public Map<String, CacheOptions> getCaches() {
    return Collections.unmodifiableMap(caches);
  }

  /**
   * Adds a reverse proxy or CDN that is in front of this node, and that invalidations are to reach.
   */
  public CorralOptions addEdge(Edge edge) {
    if (edge instanceof Edge.Purgeable added
        && edges.stream()
            .anyMatch(
                known ->
                    known instanceof Edge.Purgeable other && other.name().equals(added.name()))) {
      throw new IllegalArgumentException(
          "edge " + Text.quote(added.name()) + " is given twice; keep one");
    }
    edges.add(requireNonNull(edge, "edge"));
    return this;
  }

  public List<Edge> getEdges() {
    return List.copyOf(edges);
  }

  /** Where metrics go. The default is the registry of vertx-micrometer-metrics, if that is on. */
  public CorralOptions setMeterRegistry(MeterRegistry meterRegistry) {
    this.meterRegistry = requireNonNull(meterRegistry, "meterRegistry");
    return this;
  }

  public @Nullable MeterRegistry getMeterRegistry() {
    return meterRegistry;
  }

  /**
   * For tests: the node's time moves only when this clock is advanced. It is refused together with
   * Redis or a clustered Vert.x.
   */
  public CorralOptions setClock(ManualClock clock) {
    this.clock = requireNonNull(clock, "clock");
    return this;
  }

  /** Returns null if the node keeps the real time. */
  public @Nullable ManualClock getClock() {
    return clock;
  }

  /** These options, defaults included and secrets masked. */
  public JsonObject toJson() {
    JsonObject json = new JsonObject();
    if (namespace != null) {
      json.put("namespace", namespace);
    }
    if (redis != null) {
      json.put("redis", redis.toJson());
    }
    if (maxMemory != null) {
      json.put("maxMemory", Sizes.format(maxMemory));
    }
    if (rideThrough != null) {
      json.put("rideThrough", Durations.format(rideThrough));
    }
    if (failoverOverlap != null) {
      json.put("failoverOverlap", Durations.format(failoverOverlap));
    }
    JsonObject byName = new JsonObject();
    caches.forEach((name, cache) -> byName.put(name, cache.toJson()));
    return json.put("address", address)
        .put("confirmTimeout", Durations.format(confirmTimeout))
        .put("lease", Durations.format(lease))
        .put("logWindow", logWindow)
        .put("edges", new JsonArray(edges.stream().map(Edge::toJson).toList()))
        .put("caches", byName);
  }
}
