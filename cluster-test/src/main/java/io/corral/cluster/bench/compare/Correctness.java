package io.corral.cluster.bench.compare;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.contenders.Moment;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.net.ProxyNetwork;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Puts one contender, set up as for its speed, through what goes wrong in two-tier caches.
 *
 * <p>In the first row, one node reads in a loop while another invalidates, so the count depends on
 * scheduling. A slow load is held until 200 ms after its key is invalidated. In the last rows, one
 * node's connections to Redis are closed, not silenced, and the event bus stays up. Redisson's lock
 * on a load seems to be reentrant, so callers that share a thread all pass it.
 *
 * <p>The peers have workarounds, which these runs do not use. JetCache has {@code tryLockAndRun}
 * and a short {@code localExpire}. Redisson can invalidate under {@code getLock(key)} and call
 * {@code clearLocalCache()}. The recipe can hold its lock longer, delete twice, and empty its local
 * tier on reconnecting.
 */
final class Correctness {
  private static final String NEW = "the new value";
  private static final int STAMPEDES = 5;
  private static final int CALLERS_A_NODE = 100;
  private static final int SLOW_LOAD_MILLIS = 3000;
  private static final int WATCHED_KEYS = 500;
  private static final long PACE_MICROS = 10_000;
  private static final long NOTICE_MICROS = 500_000;
  private static final int RACES = 15;
  private static final int REMOTE_NODE = 2;
  private static final Duration CUT = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /** Ample for a broadcast on loopback, so that a peer is not blamed here for being late. */
  private static final Duration SETTLING = Duration.ofMillis(200);

  private final Team team;
  private final ProxyNetwork network;

  private Correctness(Team team, ProxyNetwork network) {
    this.team = team;
    this.network = network;
  }

  /** What happened, by the name of each trial. */
  static Map<String, String> of(Run run, Contender contender) {
    RedisServer redis = new RedisServer(run.processes());
    try (ProxyNetwork network = new ProxyNetwork()) {
      int proxy = Ports.free();
      network.expose(redis.process(), proxy, redis.port());
      String proxied = "redis://" + Ports.LOOPBACK + ":" + proxy;
      try (Team team =
          new Team(run, contender, redis, node -> node == REMOTE_NODE ? proxied : redis.url())) {
        return new Correctness(team, network).run();
      }
    }
  }

  private Map<String, String> run() {
    team.openCache();
    Map<String, String> found = new LinkedHashMap<>();
    // First, as it also warms the JVMs.
    found.put("Old reads after invalidate had succeeded", staleReads());
    Consumer<String> async = key -> StampedeRound.stampede(team, key, CALLERS_A_NODE);
    found.put(
        "Loads for 300 callers, 50 ms loader", loads(STAMPEDES, StampedeRound.LOAD_MILLIS, async));
    found.put(
        "The same, each caller a thread",
        loads(STAMPEDES, StampedeRound.LOAD_MILLIS, this::onThreads));
    found.put("The same, with a 3 s loader", loads(1, SLOW_LOAD_MILLIS, this::onThreads));
    found.put("A slow load brings an old value back", slowLoadRaces());
    found.putAll(lostConnection());
    return found;
  }

  private String staleReads() {
    List<String> keys = Team.keys("watched-", WATCHED_KEYS);
    hold(keys);
    team.revise(0);
    long first = Moment.now() + NOTICE_MICROS;
    Future<long[]> watching = team.send(1, "watch", keys, first, PACE_MICROS);
    long[] succeeded = team.call(0, "invalidateAt", keys, first, PACE_MICROS);
    long[] lastOldRead = Wait.result(watching);
    return IntStream.range(0, WATCHED_KEYS).filter(key -> lastOldRead[key] > succeeded[key]).count()
        + " of "
        + WATCHED_KEYS
        + " keys";
  }

  /** Redisson's lock on a load is reentrant, so it holds back only callers on other threads. */
  private void onThreads(String key) {
    List<String> reads = Collections.nCopies(CALLERS_A_NODE, key);
    team.callAll("readOnThreads", reads, Moment.now() + NOTICE_MICROS);
  }

  private String loads(int stampedes, int loadMillis, Consumer<String> stampede) {
    int revision = team.revise(loadMillis);
    var loads =
        Team.keys("stampede-" + revision + "-", stampedes).stream()
            .mapToLong(
                key -> {
                  long before = team.loads();
                  stampede.accept(key);
                  return team.loads() - before;
                })
            .summaryStatistics();
    return loads.getMin() + (loads.getMin() == loads.getMax() ? "" : " to " + loads.getMax());
  }

  private String slowLoadRaces() {
    team.revise(0);
    return Team.keys("race-", RACES).stream().filter(this::losesRace).count() + " of " + RACES;
  }

  /** A load reads the origin, the origin changes, the key is invalidated, and the load returns. */
  private boolean losesRace(String name) {
    List<String> key = List.of(name);
    long loads = team.loads();
    team.callAll("hold", List.of());
    Future<long[]> slow = team.send(0, "revisions", key);
    Wait.until("the load has begun", () -> team.loads() > loads);
    int revision = team.revise(0);
    team.call(1, "invalidate", key);
    Wait.pass(SETTLING);
    team.callAll("release", List.of());
    Wait.result(slow);
    Wait.pass(SETTLING);
    return team.callAll("revisions", key).stream().anyMatch(read -> read[0] != revision);
  }

  private Map<String, String> lostConnection() {
    List<String> key = List.of("cut");
    hold(key);
    network.cut(
        ProxyNetwork.Cut.CLOSED, List.of(team.jvm(REMOTE_NODE)), List.of(team.redis().process()));
    int revision = team.revise(0);
    team.call(0, "invalidate", key);
    Map<String, String> found = new LinkedHashMap<>();
    found.put("A node that has lost Redis serves", remoteRead(key, revision));
    Wait.pass(CUT);
    network.heal();
    found.put("Once it has Redis again", recovery(key, revision));
    return found;
  }

  private String recovery(List<String> key, int revision) {
    long healed = System.nanoTime();
    while (true) {
      String read = remoteRead(key, revision);
      long nanos = System.nanoTime() - healed;
      if (read.equals(NEW) || nanos > PATIENCE.toNanos()) {
        return String.format(Locale.ROOT, "%s after %.1f s", read, nanos / 1e9);
      }
      Wait.pass(Duration.ofMillis(50));
    }
  }

  private String remoteRead(List<String> key, int revision) {
    return Wait.result(
        team.send(REMOTE_NODE, "revisions", key)
            .timeout(CUT.toSeconds(), SECONDS)
            .map(read -> read[0] == revision ? NEW : "the old value")
            .otherwise("nothing"));
  }

  /** Twice, since a peer's broadcast of a load can drop the copies that others have just made. */
  private void hold(List<String> keys) {
    team.revise(0);
    team.fill(keys);
    Wait.pass(SETTLING);
    team.fill(keys);
  }
}
