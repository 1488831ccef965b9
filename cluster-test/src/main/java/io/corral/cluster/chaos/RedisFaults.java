package io.corral.cluster.chaos;

import static io.corral.cluster.chaos.Evidence.awaitEpochAfter;
import static io.corral.cluster.chaos.Evidence.epochOf;
import static io.corral.cluster.chaos.Evidence.require;

import io.corral.cluster.net.ProxyNetwork.Cut;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.programs.Application;
import io.corral.cluster.redis.Fleet;
import io.corral.cluster.redis.Member;
import io.corral.testing.Child;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The faults that strike Redis. Each ends an epoch, and returns once the nodes are in the next. */
final class RedisFaults {
  private static final int ROOM_BYTES = 1 << 20;
  private static final int FILLER_BYTES = 50_000;

  private RedisFaults() {}

  /** Kills Redis for so long, and then until every node has noticed. It comes back empty. */
  static void outage(Trial trial, Duration atLeast) {
    List<Program> nodes = trial.cluster().nodes();
    String epoch = epochOf(trial.cluster());
    Member only = trial.cluster().redis().primary();
    only.process().kill();
    Wait.pass(atLeast);
    Wait.until(
        "the nodes have lost Redis",
        () -> nodes.stream().allMatch(node -> node.status().hasLostRedis()));
    trial.awaitReads(nodes);
    only.restart();
    awaitEpochAfter(epoch, nodes);
  }

  static void flush(Cluster cluster) {
    String epoch = epochOf(cluster);
    cluster.redis().members().stream()
        .filter(Member::isPrimary)
        .forEach(primary -> primary.server().text("FLUSHALL"));
    awaitEpochAfter(epoch, cluster.nodes());
  }

  /** Kills the primary that has the log, and brings it back once its replica has taken over. */
  static void failOver(Cluster cluster) {
    String epoch = epochOf(cluster);
    Member old = cluster.redis().primary();
    Member heir = cluster.redis().replicaOf(old);
    old.process().kill();
    Wait.until("the replica is promoted", heir::isPrimary);
    awaitEpochAfter(epoch, cluster.nodes());
    old.restart();
  }

  static void restartFromOldSnapshot(Trial trial) {
    Cluster cluster = trial.cluster();
    String epoch = epochOf(cluster);
    Member only = cluster.redis().primary();
    only.server().text("SET", "age", "saved");
    only.server().text("SAVE");
    only.server().text("SET", "age", "lost");
    trial.awaitExposure(cluster.nodes(), cluster.nodes());
    only.process().kill();
    only.restart();
    require(only.server().text("GET", "age").equals("saved"), "Redis has not gone back in time");
    awaitEpochAfter(epoch, cluster.nodes());
  }

  /** Fills Redis until it evicts an idle entry, and then shrinks it until it evicts the log. */
  static void evict(Trial trial) {
    Cluster cluster = trial.cluster();
    String epoch = epochOf(cluster);
    RedisServer redis = cluster.redis().primary().server();
    String key = "idle-" + UUID.randomUUID();
    String entry = String.join(":", "corral", Cluster.NAMESPACE, Application.CACHE, "1", key);
    Wait.until(
        "Redis holds the idle entry",
        () -> {
          cluster.nodes().get(0).invalidate(key);
          cluster.nodes().get(0).read(key);
          return redis.text("EXISTS", entry).equals("1");
        });
    long evicted = Long.parseLong(redis.info("evicted_keys"));
    redis.text("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    redis.text(
        "CONFIG", "SET", "maxmemory", Long.parseLong(redis.info("used_memory")) + ROOM_BYTES);
    Wait.until(
        "the idle entry is evicted",
        () -> {
          for (int i = 0; i < 4; i++) {
            redis.text("SETRANGE", "filler-" + UUID.randomUUID(), FILLER_BYTES, "x");
          }
          return redis.text("EXISTS", entry).equals("0");
        });
    require(Long.parseLong(redis.info("evicted_keys")) > evicted, "Redis has evicted nothing");
    trial.awaitExposure(cluster.nodes(), cluster.nodes());
    redis.text("CONFIG", "SET", "maxmemory", 1);
    Wait.until("the log is evicted", () -> redis.text("EXISTS", Cluster.CONTROL).equals("0"));
    redis.text("CONFIG", "SET", "maxmemory", 0);
    awaitEpochAfter(epoch, cluster.nodes());
  }

  /** Leaves the victim with the primary and a minority, while the rest of Redis elects another. */
  static void depose(Trial trial, Program victim) {
    Cluster cluster = trial.cluster();
    Fleet redis = cluster.redis();
    String epoch = epochOf(cluster);
    Member old = redis.primary();
    List<Program> others = trial.allBut(victim);
    List<Child> minority = new ArrayList<>(List.of(victim.process()));
    redis.minorityWith(old).forEach(member -> minority.add(member.process()));
    List<Child> majority = new ArrayList<>(redis.processes());
    majority.removeAll(minority);
    others.forEach(node -> majority.add(node.process()));

    // Hazelcast can stall for two minutes if a split heals before it has finished dropping members.
    List<Child> nodes = cluster.nodes().stream().map(Program::process).toList();
    cluster.network().cut(Cut.SILENT, minority, majority, nodes);
    Wait.until("the replica is promoted", redis.replicaOf(old)::isPrimary);
    awaitEpochAfter(epoch, others);
    trial.awaitExposure(others, List.of(victim));
    require(old.isPrimary(), "the old primary has learnt that it is deposed");
    require(victim.status().epoch().equals(epoch), victim.name() + " has left the old epoch");
    cluster.network().heal();
  }
}
