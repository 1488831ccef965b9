package io.corral.cluster.chaos;

import static io.corral.cluster.chaos.Evidence.awaitEpochAfter;
import static io.corral.cluster.chaos.Evidence.epochOf;
import static io.corral.cluster.chaos.Evidence.require;

import io.corral.cluster.net.ProxyNetwork;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.redis.LoneServer;
import io.corral.testing.Child;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import java.time.Duration;
import java.util.List;

/**
 * The one address of a managed Redis moves to another server. Nobody tells the old primary, which
 * keeps its connections and goes on taking writes until the fault ends.
 */
final class AddressFaults {
  /** Well within the time for which a new log waits for the nodes of the old one. */
  private static final Duration DNS_TTL = Duration.ofSeconds(6);

  private final Trial trial;
  private final Cluster cluster;
  private final ProxyNetwork network;
  private final RedisServer old;
  private final String epoch;

  AddressFaults(Trial trial) {
    this.trial = trial;
    this.cluster = trial.cluster();
    this.network = cluster.network();
    this.old = cluster.redis().primary().server();
    this.epoch = epochOf(cluster);
  }

  void moveToAReplica(Program first) {
    move(promotedReplica(), first);
    end(first);
  }

  void moveToAnEmptyServer(Program first) {
    move(new RedisServer(cluster.processes()), first);
    end(first);
  }

  void moveWithStaleDns(Program laggard) {
    Program first = moveWithout(laggard);
    Wait.pass(DNS_TTL);
    network.heal();
    end(first);
  }

  /** The laggard's name stays stale until the others have given up waiting for it. */
  void moveWithStuckDns(Program laggard) {
    Program first = moveWithout(laggard);
    List<Program> others = trial.allBut(laggard);
    awaitEpochAfter(epoch, others);
    trial.awaitExposure(others, List.of(laggard));
    require(laggard.status().epoch().equals(epoch), laggard.name() + " has left the old epoch");
    network.heal();
    end(first);
  }

  private RedisServer promotedReplica() {
    RedisServer replica = Chores.addReplica(cluster);
    replica.text("REPLICAOF", "NO", "ONE");
    require(replica.text("HGET", Cluster.CONTROL, "epoch").equals(epoch), "the replica has no log");
    return replica;
  }

  /** Returns the node that is made to reconnect to the new primary. */
  private Program moveWithout(Program laggard) {
    Program first = trial.allBut(laggard).get(0);
    move(promotedReplica(), first, laggard.process());
    network.disconnect(laggard.process(), old.process());
    Wait.until(
        laggard.name() + " has reached the old primary anew",
        () -> network.isConnected(laggard.process(), old.process()));
    return first;
  }

  /** Only {@code first} loses its connections. The others must find out for themselves. */
  private void move(RedisServer heir, Program first, Child... laggards) {
    for (Program node : cluster.nodes()) {
      Wait.until(
          node.name() + " is connected to the old primary",
          () -> network.isConnected(node.process(), old.process()));
    }
    ((LoneServer) cluster.redis()).moveTo(heir, laggards);
    network.disconnect(first.process(), old.process());
  }

  private void end(Program first) {
    awaitEpochAfter(epoch, List.of(first));
    trial.awaitExposure(List.of(first), trial.allBut(first));
    require(old.text("SET", "deposed", "unaware").equals("OK"), "the old primary takes no writes");
    old.process().kill();
    awaitEpochAfter(epoch, cluster.nodes());
  }
}
