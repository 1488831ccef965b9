package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Durations;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Sizes;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The options of one cache. Only {@code ttl} is required. Setters refuse a senseless value with an
 * {@link IllegalArgumentException} that names the option.
 */
public final class CacheOptions {
  private static final Duration USUAL_NEGATIVE_TTL = Duration.ofSeconds(30);

  private @Nullable Duration ttl;
  private double jitter = 0.2;
  private @Nullable Duration negativeTtl;
  private int version = 1;
  private long localMaxSize = 64 * Sizes.MB;
  private long maxValueSize = 8 * Sizes.MB;
  private Duration loadTimeout = Duration.ofSeconds(10);
  private int maxConcurrentLoads = 32;
  private int maxWaitQueueSize = 10_000;
  private boolean earlyRefresh = true;
  private boolean eventBus = true;
  private Consistency consistency = Consistency.STRICT;
  private Duration staleWhileRevalidate = Duration.ZERO;
  private Duration staleIfError = Duration.ZERO;
  private Duration softTimeout = Duration.ZERO;
  private boolean traceKeys;
  private Duration minReloadInterval = Duration.ZERO;
  private Duration replicaLag = Duration.ZERO;
  private @Nullable LoaderOptions loader;
  private @Nullable WriterOptions writer;
  private @Nullable AuditOptions audit;
  private HttpCaching http = new HttpCaching();

  /** The defaults. */
  public CacheOptions() {}

  /** A copy. */
  public CacheOptions(CacheOptions other) {
    ttl = other.ttl;
    jitter = other.jitter;
    negativeTtl = other.negativeTtl;
    version = other.version;
    localMaxSize = other.localMaxSize;
    maxValueSize = other.maxValueSize;
    loadTimeout = other.loadTimeout;
    maxConcurrentLoads = other.maxConcurrentLoads;
    maxWaitQueueSize = other.maxWaitQueueSize;
    earlyRefresh = other.earlyRefresh;
    eventBus = other.eventBus;
    consistency = other.consistency;
    staleWhileRevalidate = other.staleWhileRevalidate;
    staleIfError = other.staleIfError;
    softTimeout = other.softTimeout;
    traceKeys = other.traceKeys;
    minReloadInterval = other.minReloadInterval;
    replicaLag = other.replicaLag;
    loader = other.loader;
    http = new HttpCaching(other.http);
    writer = other.writer == null ? null : new WriterOptions(other.writer);
    audit = other.audit == null ? null : new AuditOptions(other.audit);
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public CacheOptions(JsonObject json) {
    Fields.of(json)
        .duration("ttl", this::setTtl)
        .number("jitter", this::setJitter)
        .duration("negativeTtl", this::setNegativeTtl)
        .integer("version", this::setVersion)
        .size("localMaxSize", this::setLocalMaxSize)
        .size("maxValueSize", this::setMaxValueSize)
        .duration("loadTimeout", this::setLoadTimeout)
        .integer("maxConcurrentLoads", this::setMaxConcurrentLoads)
        .integer("maxWaitQueueSize", this::setMaxWaitQueueSize)
        .flag("earlyRefresh", this::setEarlyRefresh)
        .flag("eventBus", this::setEventBus)
        .choice("consistency", Consistency.class, this::setConsistency)
        .duration("staleWhileRevalidate", this::setStaleWhileRevalidate)
        .duration("staleIfError", this::setStaleIfError)
        .duration("softTimeout", this::setSoftTimeout)
        .flag("traceKeys", this::setTraceKeys)
        .duration("minReloadInterval", this::setMinReloadInterval)
        .duration("replicaLag", this::setReplicaLag)
        .object("loader", loader -> setLoader(LoaderOptions.fromJson(loader)))
        .object("writer", writer -> setWriter(new WriterOptions(writer)))
        .object("http", http -> setHttp(new HttpCaching(http)))
        .object("audit", audit -> setAudit(new AuditOptions(audit)))
        .refuseOthers();
  }

  /** How long a value is fresh, at most, from the moment that its loader returns. */
  public CacheOptions setTtl(Duration ttl) {
    this.ttl = Durations.positive("ttl", ttl);
    return this;
  }

  /** Returns the ttl, or throws {@link IllegalArgumentException} if none is set. */
  public Duration getTtl() {
    if (ttl == null) {
      throw new IllegalArgumentException(
          "ttl is missing; say how long a value is fresh, such as 5m");
    }
    return ttl;
  }

  /**
   * The largest share by which a value's ttl is shortened at random, so that values loaded together
   * do not expire together. With the default of 0.2, a ttl of 5m gives lifetimes of 4m to 5m.
   */
  public CacheOptions setJitter(double jitter) {
    if (!(jitter >= 0 && jitter < 1)) {
      throw new IllegalArgumentException(
          "jitter is " + jitter + "; it must be a share from 0 to below 1, such as 0.2");
    }
    this.jitter = jitter;
    return this;
  }

  public double getJitter() {
    return jitter;
  }

  /** How long "absent" is kept; zero turns that off. The default is 30s, or the ttl if less. */
  public CacheOptions setNegativeTtl(Duration negativeTtl) {
    this.negativeTtl = Durations.atLeast("negativeTtl", negativeTtl, Duration.ZERO);
    return this;
  }

  public Duration getNegativeTtl() {
    if (negativeTtl != null) {
      return negativeTtl;
    }
    return ttl != null && ttl.compareTo(USUAL_NEGATIVE_TTL) < 0 ? ttl : USUAL_NEGATIVE_TTL;
  }

  /**
   * Raise it when the value's format changes. Entries of different versions never meet, and every
   * invalidation reaches all versions. The default is 1.
   */
  public CacheOptions setVersion(int version) {
    this.version = Limits.between("version", version, 1, Integer.MAX_VALUE);
    return this;
  }

  public int getVersion() {
    return version;
  }

  /**
   * The most bytes that this cache's local tier may take of the node's {@code maxMemory}, overhead
   * included. The default is 64MB.
   */
  public CacheOptions setLocalMaxSize(long bytes) {
    this.localMaxSize = Sizes.upTo("localMaxSize", bytes, 1024 * Sizes.GB);
    return this;
  }

  public long getLocalMaxSize() {
    return localMaxSize;
  }

  /** A value of more bytes is returned but not stored, and counted. The default is 8MB. */
  public CacheOptions setMaxValueSize(long bytes) {
    this.maxValueSize = Sizes.upTo("maxValueSize", bytes, Limits.VALUE_BYTES);
    return this;
  }

  public long getMaxValueSize() {
    return maxValueSize;
  }

  /**
   * How long callers wait for the loader or a write, and separately for a permit. A value that
   * comes later, within six times as long, is still stored. The default is 10s.
   */
  public CacheOptions setLoadTimeout(Duration loadTimeout) {
    this.loadTimeout = Durations.positive("loadTimeout", loadTimeout);
    return this;
  }

  public Duration getLoadTimeout() {
    return loadTimeout;
  }

  /**
   * How many loads of this cache each node runs at once. A load keeps its permit until the loader
   * really ends, or for 6 × {@code loadTimeout}. The default is 32.
   */
  public CacheOptions setMaxConcurrentLoads(int loads) {
    this.maxConcurrentLoads = Limits.between("maxConcurrentLoads", loads, 1, 1_000_000);
    return this;
  }

  public int getMaxConcurrentLoads() {
    return maxConcurrentLoads;
  }

  /**
   * How many keys may wait for a permit before reads fail with {@link ErrorCode#OVERLOADED}. The
   * default is 10,000.
   */
  public CacheOptions setMaxWaitQueueSize(int keys) {
    this.maxWaitQueueSize = Limits.between("maxWaitQueueSize", keys, 0, 1_000_000);
    return this;
  }

  public int getMaxWaitQueueSize() {
    return maxWaitQueueSize;
  }

  /** Whether a key that is being read is reloaded shortly before it expires. On by default. */
  public CacheOptions setEarlyRefresh(boolean earlyRefresh) {
    this.earlyRefresh = earlyRefresh;
    return this;
  }

  public boolean isEarlyRefresh() {
    return earlyRefresh;
  }

  /**
   * Whether clients on the event bus can use the cache, which they do with no token. With false it
   * has no address there, and the node's actions neither show it nor take its name. Java, HTTP and
   * the nodes' own messages work as before. On by default.
   */
  public CacheOptions setEventBus(boolean eventBus) {
    this.eventBus = eventBus;
    return this;
  }

  public boolean isEventBus() {
    return eventBus;
  }

  /** What the cache does when its node has no lease. The default is strict. */
  public CacheOptions setConsistency(Consistency consistency) {
    this.consistency = requireNonNull(consistency, "consistency");
    return this;
  }

  public Consistency getConsistency() {
    return consistency;
  }

  /**
   * How long after its ttl a value still answers at once, marked stale, while one refresh runs in
   * the cluster. The default is zero.
   */
  public CacheOptions setStaleWhileRevalidate(Duration duration) {
    this.staleWhileRevalidate = Durations.atLeast("staleWhileRevalidate", duration, Duration.ZERO);
    return this;
  }

  public Duration getStaleWhileRevalidate() {
    return staleWhileRevalidate;
  }

  /**
   * How long after its ttl a value still answers, marked stale, when the load fails, times out or
   * is refused. The default is zero.
   */
  public CacheOptions setStaleIfError(Duration duration) {
    this.staleIfError = Durations.atLeast("staleIfError", duration, Duration.ZERO);
    return this;
  }

  public Duration getStaleIfError() {
    return staleIfError;
  }

  /**
   * How long a read waits for a load while a value within {@code staleIfError} is at hand. It then
   * gets that value, marked stale, and the load goes on. With the default of zero, it waits for the
   * load.
   */
  public CacheOptions setSoftTimeout(Duration duration) {
    this.softTimeout = Durations.atLeast("softTimeout", duration, Duration.ZERO);
    return this;
  }

  public Duration getSoftTimeout() {
    return softTimeout;
  }

  /** Whether the spans of a trace show this cache's keys. By default they do not. */
  public CacheOptions setTraceKeys(boolean traceKeys) {
    this.traceKeys = traceKeys;
    return this;
  }

  public boolean isTraceKeys() {
    return traceKeys;
  }

  /**
   * The least time between the starts of two loads of one key in the cluster, however often it is
   * invalidated. Callers wait for the next load. The default is zero.
   */
  public CacheOptions setMinReloadInterval(Duration duration) {
    this.minReloadInterval = Durations.atLeast("minReloadInterval", duration, Duration.ZERO);
    return this;
  }

  public Duration getMinReloadInterval() {
    return minReloadInterval;
  }

  /**
   * How far the replica that the loader reads may be behind. A value loaded within this time after
   * an invalidation that covers it lives only until the time is over. The default is zero.
   */
  public CacheOptions setReplicaLag(Duration duration) {
    this.replicaLag = Durations.atLeast("replicaLag", duration, Duration.ZERO);
    return this;
  }

  public Duration getReplicaLag() {
    return replicaLag;
  }

  /** Loads values from an event-bus address or a URL. */
  public CacheOptions setLoader(@Nullable LoaderOptions loader) {
    this.loader = loader;
    return this;
  }

  public @Nullable LoaderOptions getLoader() {
    return loader;
  }

  /** Where and when {@link CorralCache#put} and {@link CorralCache#remove} write. */
  public CacheOptions setWriter(@Nullable WriterOptions writer) {
    this.writer = writer;
    return this;
  }

  public @Nullable WriterOptions getWriter() {
    return writer;
  }

  /** Whether the writer's mode is {@link WriteMode#BEHIND}. */
  public boolean writesBehind() {
    return writer != null && writer.getMode() == WriteMode.BEHIND;
  }

  /** What browsers and edges may do with this cache's values. By default they may keep none. */
  public CacheOptions setHttp(HttpCaching http) {
    this.http = requireNonNull(http, "http");
    return this;
  }

  public HttpCaching getHttp() {
    return http;
  }

  /**
   * Has this node compare some of the values that it serves with the origin. It needs a declared
   * loader, and nodes may differ in it. It is off by default.
   */
  public CacheOptions setAudit(@Nullable AuditOptions audit) {
    this.audit = audit;
    return this;
  }

  public @Nullable AuditOptions getAudit() {
    return audit;
  }

  /** These options, defaults included and secrets masked. */
  public JsonObject toJson() {
    JsonObject json = new JsonObject();
    if (ttl != null) {
      json.put("ttl", Durations.format(ttl)).put("negativeTtl", Durations.format(getNegativeTtl()));
    }
    json.put("jitter", jitter)
        .put("version", version)
        .put("localMaxSize", Sizes.format(localMaxSize))
        .put("maxValueSize", Sizes.format(maxValueSize))
        .put("loadTimeout", Durations.format(loadTimeout))
        .put("maxConcurrentLoads", maxConcurrentLoads)
        .put("maxWaitQueueSize", maxWaitQueueSize)
        .put("earlyRefresh", earlyRefresh)
        .put("eventBus", eventBus)
        .put("consistency", Fields.spelling(consistency))
        .put("staleWhileRevalidate", Durations.format(staleWhileRevalidate))
        .put("staleIfError", Durations.format(staleIfError))
        .put("softTimeout", Durations.format(softTimeout))
        .put("traceKeys", traceKeys)
        .put("minReloadInterval", Durations.format(minReloadInterval))
        .put("replicaLag", Durations.format(replicaLag))
        .put("http", http.toJson());

    if (audit != null) {
      json.put("audit", audit.toJson());
    }
    if (loader != null) {
      json.put("loader", loader.toJson());
    }
    return writer == null ? json : json.put("writer", writer.toJson());
  }
}
