package io.corral.impl.metrics;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Mode;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CacheListener;
import io.corral.impl.event.CallWatch;
import io.corral.impl.event.Caller;
import io.corral.impl.event.Counters;
import io.corral.impl.event.LoadListener;
import io.corral.impl.read.CacheState;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;
import io.corral.impl.write.WriteQueue;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** The meters of one cache. They outlast its declarations. */
public final class CacheMetrics implements CacheListener {
  private final Loop loop;
  private final Meters meters;
  private final Counters<CacheEvent> counters = new Counters<>(CacheEvent.class);
  private final CallWatch watch;
  private final LoaderLog log;
  private final ReadMetrics reads;
  private final LongConsumer loadTimes;
  private final LongAdder loadTime = new LongAdder();
  private final InvalidationMetrics invalidations;
  private volatile Supplier<CacheState> state = () -> CacheState.EMPTY;
  private volatile Supplier<WriteQueue.State> backlog = () -> WriteQueue.State.EMPTY;

  CacheMetrics(Loop loop, Meters meters) {
    this.loop = loop;
    this.meters = meters;
    this.watch = new CallWatch(loop);
    this.log = new LoaderLog(loop);
    this.reads = new ReadMetrics(loop, meters, watch);
    this.loadTimes =
        meters.histogram(
            "corral.load.duration", "Time of a loader call, up to loadTimeout", Meters.LATENCIES);
    this.invalidations = new InvalidationMetrics(meters);
    meters.gauge(
        "corral.local.entries", "Copies in the local tier", () -> state.get().localEntries());
    meters.gauge(
        "corral.local.bytes",
        "Their size, as counted for localMaxSize",
        () -> state.get().localBytes());
    meters.gauge(
        "corral.local.limit.bytes",
        "The cache's present share of maxMemory, up to localMaxSize",
        () -> state.get().localLimit());
    meters.gauge(
        "corral.loads.running", "Loads that hold a permit", () -> state.get().runningLoads());
    meters.gauge(
        "corral.loads.waiting", "Loads that wait for a permit", () -> state.get().waitingLoads());
    for (Mode mode : Mode.values()) {
      meters
          .with("mode", mode)
          .flag(
              "corral.mode",
              "1 for the mode that the cache is in",
              () -> state.get().mode() == mode);
    }
  }

  /** From now on, the gauges show this declaration of the cache. */
  public void watch(
      CacheOptions options, Supplier<CacheState> newState, Supplier<WriteQueue.State> newBacklog) {
    state = newState;
    backlog = newBacklog;
    Arrays.stream(CacheEvent.values())
        .filter(event -> canHappen(event, options))
        .forEach(this::register);
    if (options.writesBehind()) {
      meters.gauge(
          "corral.write.backlog",
          "Queued writes, in the whole cluster",
          () -> backlog.get().writes());
      meters.gauge(
          "corral.write.backlog.bytes",
          "Their size, with the dead letters'",
          () -> backlog.get().bytes());
      meters.time(
          "corral.write.backlog.age", "Age of the oldest queued write", () -> backlog.get().age());
      meters.gauge(
          "corral.dead.letters",
          "Rejected writes, in the whole cluster",
          () -> backlog.get().letters());
    }
  }

  @Override
  public void on(CacheEvent event, int times) {
    counters.of(event).add(times);
  }

  @Override
  public void onLocalGet(String key, Copy copy, long now) {
    reads.onLocalGet(key, copy, now);
  }

  @Override
  public void onAnswer(Caller caller, String key, Answer answer) {
    reads.onAnswer(caller.operation(), key, answer, caller.begunAt());
    if (answer.copy().trust() == Stored.Trust.STALE) {
      on(CacheEvent.STALE_DEPENDENCY);
    }
  }

  @Override
  public void onFailure(Caller caller, String key, Throwable failure) {
    if (!(failure instanceof CorralException e && e.code() == ErrorCode.BAD_REQUEST)) {
      reads.onFailure(caller.operation(), key, caller.begunAt(), failure);
    }
  }

  @Override
  public LoadListener onLoad(Caller caller, List<String> keys) {
    return new MeasuredLoad(loop, this, caller.purpose(), keys);
  }

  public Counters<CacheEvent> counters() {
    return counters;
  }

  public ReadMetrics reads() {
    return reads;
  }

  /** How the loads are going. */
  public CallWatch loads() {
    return watch;
  }

  public InvalidationMetrics invalidations() {
    return invalidations;
  }

  /** Of all loader calls together, in nanoseconds. */
  public long loadTime() {
    return loadTime.sum();
  }

  LoaderLog log() {
    return log;
  }

  void addLoadTime(long nanos) {
    loadTime.add(nanos);
    loadTimes.accept(nanos);
  }

  /** A counter takes over half a kilobyte, and a node may have hundreds of caches. */
  private static boolean canHappen(CacheEvent event, CacheOptions options) {
    boolean revalidates = !options.getStaleWhileRevalidate().isZero();
    return switch (event) {
      case DELIVERED, DELIVERY_REJECTED, DELIVERY_FAILED -> options.writesBehind();
      case STALE_REVALIDATING, REFRESH_STALE -> revalidates;
      case STALE_ERROR -> revalidates || !options.getStaleIfError().isZero();
      case STALE_SLOW -> !options.getSoftTimeout().isZero();
      case AUDIT_SAME, AUDIT_DIFFERS, AUDIT_UNSURE -> options.getAudit() != null;
      default -> true;
    };
  }

  private void register(CacheEvent event) {
    familyOf(event).register(meters, counters.of(event));
  }

  /** A counter, and the label that tells its events apart, if it has more than one. */
  private record Family(String name, String description, String... label) {
    Family by(String key, String value) {
      return new Family(name, description, key, value);
    }

    void register(Meters meters, LongAdder count) {
      (label.length == 0 ? meters : meters.with(label[0], label[1]))
          .counter(name, description, count::sum);
    }
  }

  private static Family familyOf(CacheEvent event) {
    Family loads = new Family("corral.loads", "Loader calls that have ended");
    Family refused = new Family("corral.refused.loads", "Loads that got no permit");
    Family refreshes = new Family("corral.refreshes", "Refreshes begun in the background");
    Family stale = new Family("corral.stale.gets", "Reads answered with a stale value");
    Family timeouts =
        new Family("corral.election.timeouts", "Requests of an election that got no answer");
    Family unstored =
        new Family("corral.unstored.values", "Values that were returned but not stored");
    Family unreadable =
        new Family("corral.unreadable.entries", "Stored values that were treated as misses");
    Family skipped =
        new Family("corral.skipped.redis.calls", "Calls that were given up because Redis was slow");
    Family audit = new Family("corral.audit", "Served values that were compared with the origin");
    Family writes = new Family("corral.writes", "Writes that have ended");
    Family deliveries =
        new Family("corral.deliveries", "Queued writes that the origin has answered");
    return switch (event) {
      case LOAD_FOUND -> loads.by("outcome", "found");
      case LOAD_ABSENT -> loads.by("outcome", "absent");
      case LOAD_FAILED -> loads.by("outcome", "failed");
      case LOAD_TIMED_OUT -> loads.by("outcome", "timeout");
      case KEY_LOADED -> new Family("corral.loaded.keys", "Keys that loaders were asked for");
      case LOAD_ABANDONED ->
          new Family("corral.abandoned.loads", "Loads that lost their permit without having ended");
      case STORED_LATE ->
          new Family("corral.late.values", "Values stored after their load had timed out");
      case LOAD_QUEUED -> new Family("corral.queued.loads", "Loads that had to wait for a permit");
      case LOAD_REFUSED -> refused.by("reason", "queue_full");
      case LOAD_WAITED_OUT -> refused.by("reason", "timeout");
      case PREVENTED_STAMPEDE ->
          new Family("corral.prevented.stampede", "Reads that waited for another read's load");
      case REFRESH_EARLY -> refreshes.by("reason", "early");
      case REFRESH_STALE -> refreshes.by("reason", "stale");
      case STALE_REVALIDATING -> stale.by("reason", "revalidating");
      case STALE_ERROR -> stale.by("reason", "error");
      case STALE_SLOW -> stale.by("reason", "slow");
      case STALE_DEPENDENCY -> stale.by("reason", "dependency");
      case ARBITER_SILENT -> timeouts.by("of", "arbiter");
      case LEADER_SILENT -> timeouts.by("of", "leader");
      case TAKEOVER ->
          new Family("corral.election.takeovers", "Loads taken over from another leader");
      case EVICTED ->
          new Family(
              "corral.local.evictions", "Copies dropped to stay within localMaxSize or maxMemory");
      case VALUE_TOO_LARGE -> unstored.by("reason", "too_large");
      case TOO_MANY_TAGS -> unstored.by("reason", "too_many_tags");
      case STORING_FORBIDDEN -> unstored.by("reason", "forbidden");
      case CORRUPT_ENTRY -> unreadable.by("reason", "corrupt");
      case UNDECODABLE_VALUE -> unreadable.by("reason", "undecodable");
      case REDIS_READ_SKIPPED -> skipped.by("call", "read");
      case REDIS_WRITE_SKIPPED -> skipped.by("call", "write");
      case AUDIT_SAME -> audit.by("outcome", "same");
      case AUDIT_DIFFERS -> audit.by("outcome", "differs");
      case AUDIT_UNSURE -> audit.by("outcome", "unsure");
      case WRITE_CONFIRMED -> writes.by("outcome", "confirmed");
      case WRITE_UNCONFIRMED -> writes.by("outcome", "unconfirmed");
      case WRITE_FAILED -> writes.by("outcome", "failed");
      case WRITE_REFUSED -> writes.by("outcome", "refused");
      case DELIVERED -> deliveries.by("outcome", "written");
      case DELIVERY_REJECTED -> deliveries.by("outcome", "rejected");
      case DELIVERY_FAILED ->
          new Family(
              "corral.delivery.failures", "Batches of queued writes that will be tried again");
    };
  }
}
