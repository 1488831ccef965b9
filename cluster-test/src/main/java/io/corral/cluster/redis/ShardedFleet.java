package io.corral.cluster.redis;

import io.corral.cluster.net.ProxyNetwork;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Redis Cluster: three primaries, and a replica of the one that has the watched key. */
final class ShardedFleet implements Fleet {
  private static final int SLOTS = 16_384;
  private static final int SHARDS = 3;

  private final List<Member> members = new ArrayList<>();
  private final List<Member> holders;

  ShardedFleet(Processes processes, ProxyNetwork network, String watchedKey) {
    for (int i = 0; i <= SHARDS; i++) {
      int port = Ports.free();
      int busPort = Ports.free();
      int publicBusPort = Ports.free();
      RedisServer server = new RedisServer(processes, lines(port, busPort, publicBusPort));
      server.text("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
      if (i < SHARDS) {
        server.text("CLUSTER", "ADDSLOTSRANGE", firstSlot(i), firstSlot(i + 1) - 1);
      }
      Member member = new Member(network, server, port, Map.of(publicBusPort, busPort));
      members.forEach(
          known -> known.server().text("CLUSTER", "MEET", Ports.LOOPBACK, port, publicBusPort));
      members.add(member);
    }
    Member replica = members.get(SHARDS);
    int slot = Integer.parseInt(replica.server().text("CLUSTER", "KEYSLOT", watchedKey));
    Member primary = members.get(slot * SHARDS / SLOTS);
    holders = List.of(primary, replica);
    String id = idOf(primary);
    Wait.until(
        "the replica has met its primary",
        () -> replica.server().text("CLUSTER", "NODES").contains(id));
    replica.server().text("CLUSTER", "REPLICATE", id);
  }

  @Override
  public JsonObject config() {
    return JsonObject.of(
        "type", "cluster", "endpoints", members.stream().map(Member::url).toList());
  }

  @Override
  public List<Member> members() {
    return List.copyOf(members);
  }

  @Override
  public List<Member> holders() {
    return holders;
  }

  @Override
  public boolean isSettled() {
    return holders.stream()
        .anyMatch(
            primary ->
                replicaOf(primary).follows(primary)
                    && members.stream().allMatch(member -> seesReplicaOf(member, primary)));
  }

  private static boolean seesReplicaOf(Member member, Member primary) {
    String nodes = member.server().text("CLUSTER", "NODES");
    String state = member.server().text("CLUSTER", "INFO");
    return nodes.contains("slave " + idOf(primary))
        && !nodes.contains("fail")
        && state.contains("cluster_state:ok")
        && state.contains("cluster_slots_ok:" + SLOTS);
  }

  private static String idOf(Member member) {
    return member.server().text("CLUSTER", "MYID");
  }

  private static int firstSlot(int shard) {
    return (SLOTS * shard + SHARDS - 1) / SHARDS;
  }

  private static List<String> lines(int publicPort, int busPort, int publicBusPort) {
    return List.of(
        "cluster-enabled yes",
        "cluster-port " + busPort,
        "cluster-announce-ip " + Ports.LOOPBACK,
        "cluster-announce-port " + publicPort,
        "cluster-announce-bus-port " + publicBusPort,
        "cluster-node-timeout 2000",
        "cluster-require-full-coverage no",
        "cluster-replica-validity-factor 0",
        "repl-diskless-sync-delay 0");
  }
}
