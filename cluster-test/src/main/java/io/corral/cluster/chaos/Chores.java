package io.corral.cluster.chaos;

import static io.corral.cluster.chaos.Evidence.epochOf;
import static io.corral.cluster.chaos.Evidence.require;

import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import java.util.List;

/** The routine work of those who run Redis. It must neither end the epoch nor empty the cache. */
final class Chores {
  private static final int KEYS = 100;
  private static final int FLOOD_AT_ONCE = 5_000;
  private static final int MOST_FLOODED = 1_000_000;

  /** A node soon subscribes again, so one drop would meet little traffic. */
  private static final int DROPS = 10;

  private Chores() {}

  static void backUp(Trial trial) {
    Cluster cluster = trial.cluster();
    RedisServer redis = cluster.redis().primary().server();
    asFirstReplica(
        trial, () -> redis.backUp(cluster.processes().directory().resolve("backup.rdb")));
  }

  static void addAndRemoveReplica(Trial trial) {
    Cluster cluster = trial.cluster();
    asFirstReplica(
        trial,
        () -> {
          RedisServer replica = addReplica(cluster);
          trial.awaitExposure(cluster.nodes(), cluster.nodes());
          replica.kill();
        });
  }

  /** Invalidates other keys, as an import does, until no record from before is left in the log. */
  static void flood(Trial trial, Program importer) {
    Cluster cluster = trial.cluster();
    RedisServer redis = cluster.redis().primary().server();
    keepingTheCache(
        trial,
        KEYS / 20,
        () -> {
          long head = Long.parseLong(redis.text("HGET", Cluster.CONTROL, "head"));
          for (int sent = 0;
              Long.parseLong(redis.text("HGET", Cluster.CONTROL, "tail")) <= head;
              sent += FLOOD_AT_ONCE) {
            require(sent < MOST_FLOODED, "the log still reaches back to the untouched keys");
            importer.flood(FLOOD_AT_ONCE);
          }
        });
  }

  /** Closes every subscriber's connection, again and again, and leaves the nodes' others open. */
  static void dropSubscriptions(Trial trial) {
    Cluster cluster = trial.cluster();
    List<Program> nodes = cluster.nodes();
    RedisServer redis = cluster.redis().primary().server();
    String list = cluster.setup().topology() == RedisKind.CLUSTER ? "SHARDCHANNELS" : "CHANNELS";
    keepingTheCache(
        trial,
        0,
        () -> {
          for (int i = 0; i < DROPS; i++) {
            Wait.until(
                "Redis has a channel for each node, and one for all",
                () -> redis.text("PUBSUB", list, "corral:*").lines().count() == nodes.size() + 1);
            int dropped = Integer.parseInt(redis.text("CLIENT", "KILL", "TYPE", "pubsub"));
            require(dropped >= nodes.size(), "Redis dropped only " + dropped + " subscribers");
            trial.awaitExposure(nodes, nodes);
          }
        });
  }

  /** Returns a new server, once it has copied the primary. */
  static RedisServer addReplica(Cluster cluster) {
    RedisServer primary = cluster.redis().primary().server();
    primary.text("CONFIG", "SET", "repl-diskless-sync-delay", 0);
    RedisServer replica = new RedisServer(cluster.processes());
    replica.follow(primary);
    return replica;
  }

  /** A primary takes a new id when it makes a backlog for a first replica, and when it frees it. */
  private static void asFirstReplica(Trial trial, Runnable replicate) {
    RedisServer redis = trial.cluster().redis().primary().server();
    keepingTheCache(
        trial,
        0,
        () -> {
          redis.text("CONFIG", "SET", "repl-backlog-ttl", 1, "repl-diskless-sync-delay", 0);
          Wait.until("Redis has no backlog", () -> redis.info("repl_backlog_active").equals("0"));
          redis.text("CONFIG", "SET", "repl-backlog-ttl", 3600);
          String id = redis.info("master_replid");
          replicate.run();
          require(!redis.info("master_replid").equals(id), "Redis has kept its master_replid");
        });
  }

  private static void keepingTheCache(Trial trial, int mayBeLost, Runnable chore) {
    Cluster cluster = trial.cluster();
    String epoch = epochOf(cluster);
    // One node alone has copies, so the others depend on the entries in Redis.
    Untouched untouched = new Untouched(cluster, KEYS, List.of(cluster.nodes().get(0)));
    chore.run();
    trial.awaitExposure(cluster.nodes(), cluster.nodes());
    if (!epochOf(cluster).equals(epoch)) {
      throw new IllegalStateException("a new epoch has begun");
    }
    untouched.requireKept(mayBeLost);
  }
}
