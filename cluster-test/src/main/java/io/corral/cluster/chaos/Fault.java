package io.corral.cluster.chaos;

import static io.corral.cluster.redis.RedisKind.CLUSTER;
import static io.corral.cluster.redis.RedisKind.SENTINEL;
import static io.corral.cluster.redis.RedisKind.STANDALONE;

import io.corral.cluster.net.ProxyNetwork.Cut;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.redis.RedisKind;
import java.time.Duration;
import java.util.Locale;

/**
 * What can go wrong. Each fault waits for evidence that it took effect, and fails without it.
 *
 * <p>On every type of Redis, a node is killed, frozen, cut off from Redis or restarted with other
 * options; Hazelcast splits and merges; and Redis is flushed, flooded with invalidations, or away
 * for 20 s. A standalone Redis also restarts empty or from an old snapshot, is backed up, or gets a
 * replica, and its address moves while old connections stay open, with DNS that is right, late or
 * stuck. Standalone and under Sentinel, Redis evicts entries, and then the log. Under Sentinel and
 * on a Cluster, the primary fails over, or is deposed while one node still reaches it.
 *
 * <p>PostgreSQL is stopped and started, crashes, or loses the change stream's slot, and the node
 * that reads the slot is killed or frozen.
 *
 * <p>Nodes that share only Redis are spared the split, stuck DNS and the ridden faults, but have
 * their subscriptions dropped.
 */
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
  DEPOSED_PRIMARY,
  ADDRESS_TO_REPLICA,
  ADDRESS_TO_EMPTY,
  STALE_DNS,
  STUCK_DNS,
  BACKUP,
  NEW_REPLICA,
  FLOOD,
  OTHER_SETTINGS,
  RIDDEN_OUTAGE,
  RIDDEN_FAILOVER,
  DROPPED_SUBSCRIPTIONS,
  KILL_READER,
  FREEZE_READER,
  POSTGRES_RESTART,
  POSTGRES_CRASH,
  LOST_SLOT;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  public boolean appliesTo(ClusterSetup setup) {
    RedisKind topology = setup.topology();
    // The tuned rides are too short for these.
    boolean ridesByDefault = setup.isClustered() && !setup.corral().containsKey("rideThrough");
    return switch (this) {
      case OUTAGE, OLD_SNAPSHOT, BACKUP, NEW_REPLICA -> topology == STANDALONE;
      case ADDRESS_TO_REPLICA, ADDRESS_TO_EMPTY, STALE_DNS -> topology == STANDALONE;
      // It outlasts the overlap, which Fresh assumes it does not. Only the bus can then tell the
      // laggard that its epoch has ended: its subscription is on the old primary.
      case STUCK_DNS -> topology == STANDALONE && setup.isClustered();
      case RIDDEN_OUTAGE -> ridesByDefault;
      case RIDDEN_FAILOVER -> ridesByDefault && topology != STANDALONE;
      case SPLIT -> setup.isClustered();
      case DROPPED_SUBSCRIPTIONS -> !setup.isClustered();
      case EVICTION -> topology != CLUSTER;
      case FAILOVER, DEPOSED_PRIMARY -> topology == SENTINEL || topology == CLUSTER;
      default -> true;
    };
  }

  /** Whether Redis may lose what it has acked, or refuses a queue meanwhile. */
  boolean destroysData() {
    return switch (this) {
      case OUTAGE, RIDDEN_OUTAGE, FLUSH, OLD_SNAPSHOT, EVICTION -> true;
      case ADDRESS_TO_REPLICA, ADDRESS_TO_EMPTY, STALE_DNS, STUCK_DNS -> true;
      default -> false;
    };
  }

  boolean splitsHazelcast() {
    return this == FREEZE || this == FREEZE_READER || this == SPLIT;
  }

  boolean strikesTheReader() {
    return this == KILL_READER || this == FREEZE_READER;
  }

  boolean endsPostgres() {
    return this == POSTGRES_RESTART || this == POSTGRES_CRASH;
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
      case ADDRESS_TO_REPLICA -> new AddressFaults(trial).moveToAReplica(victim);
      case ADDRESS_TO_EMPTY -> new AddressFaults(trial).moveToAnEmptyServer(victim);
      case STALE_DNS -> new AddressFaults(trial).moveWithStaleDns(victim);
      case STUCK_DNS -> new AddressFaults(trial).moveWithStuckDns(victim);
      case BACKUP -> Chores.backUp(trial);
      case NEW_REPLICA -> Chores.addAndRemoveReplica(trial);
      case FLOOD -> Chores.flood(trial, victim);
      case DROPPED_SUBSCRIPTIONS -> Chores.dropSubscriptions(trial);
      case OTHER_SETTINGS -> NodeFaults.changeSettings(trial, victim);
      case KILL_READER -> trial.changeFaults().killReader(victim);
      case FREEZE_READER -> trial.changeFaults().freezeReader(victim);
      case POSTGRES_RESTART -> trial.changeFaults().stopPostgres();
      case POSTGRES_CRASH -> trial.changeFaults().crashPostgres();
      case LOST_SLOT -> trial.changeFaults().loseSlot();
      case RIDDEN_OUTAGE -> Rides.outage(trial);
      case RIDDEN_FAILOVER -> Rides.failOver(trial.cluster());
    }
  }
}
