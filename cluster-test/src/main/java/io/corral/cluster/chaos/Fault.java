package io.corral.cluster.chaos;

import static io.corral.cluster.redis.Topology.CLUSTER;
import static io.corral.cluster.redis.Topology.SENTINEL;
import static io.corral.cluster.redis.Topology.STANDALONE;

import io.corral.cluster.net.Network.Cut;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.redis.Topology;
import java.time.Duration;
import java.util.Locale;

/** What can go wrong. Each fault waits for evidence that it took effect, and fails without it. */
public enum Fault {
  KILL,
  FREEZE,
  CLOSED_LINK,
  SILENT_LINK,
  SPLIT,
  OUTAGE,
  FLUSH,
  OLD_SNAPSHOT,
  EVICTION,
  FAILOVER,
  DEPOSED_PRIMARY;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  public boolean appliesTo(Topology topology) {
    return switch (this) {
      case OUTAGE, OLD_SNAPSHOT -> topology == STANDALONE;
      case EVICTION -> topology != CLUSTER;
      case FAILOVER, DEPOSED_PRIMARY -> topology == SENTINEL || topology == CLUSTER;
      default -> true;
    };
  }

  /** Whether Redis may lose what it has acked, or refuses a queue meanwhile. */
  boolean destroysData() {
    return this == OUTAGE || this == FLUSH || this == OLD_SNAPSHOT || this == EVICTION;
  }

  boolean splitsHazelcast() {
    return this == FREEZE || this == SPLIT;
  }

  void run(Trial trial, Program victim) {
    switch (this) {
      case KILL -> NodeFaults.kill(trial, victim);
      case FREEZE -> NodeFaults.freeze(trial, victim);
      case CLOSED_LINK -> NodeFaults.cutFromRedis(trial, victim, Cut.CLOSED);
      case SILENT_LINK -> NodeFaults.cutFromRedis(trial, victim, Cut.SILENT);
      case SPLIT -> NodeFaults.split(trial, victim);
      case OUTAGE -> RedisFaults.outage(trial, Duration.ZERO);
      case FLUSH -> RedisFaults.flush(trial.cluster());
      case OLD_SNAPSHOT -> RedisFaults.restartFromOldSnapshot(trial);
      case EVICTION -> RedisFaults.evict(trial);
      case FAILOVER -> RedisFaults.failOver(trial.cluster());
      case DEPOSED_PRIMARY -> RedisFaults.depose(trial, victim);
    }
  }
}
