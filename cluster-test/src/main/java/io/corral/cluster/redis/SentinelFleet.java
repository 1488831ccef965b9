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
import java.util.stream.Stream;

/** A primary, its replica and three Sentinels. */
final class SentinelFleet implements Fleet {
  private static final String NAME = "shop";

  private final List<Member> holders;
  private final List<Member> sentinels = new ArrayList<>();

  SentinelFleet(Processes processes, ProxyNetwork network) {
    Member primary = holder(processes, network);
    Member replica = holder(processes, network);
    holders = List.of(primary, replica);
    replica.server().text("REPLICAOF", Ports.LOOPBACK, primary.publicPort());
    // A Sentinel asks for replicas at once, and then only every ten seconds.
    Wait.until("the replica follows", () -> replica.follows(primary));
    for (int i = 0; i < 3; i++) {
      int port = Ports.free();
      List<String> lines =
          List.of(
              "sentinel announce-port " + port,
              "sentinel monitor %s %s %d 2".formatted(NAME, Ports.LOOPBACK, primary.publicPort()),
              "sentinel down-after-milliseconds " + NAME + " 3000",
              "sentinel failover-timeout " + NAME + " 3000");
      sentinels.add(
          new Member(network, new RedisServer(processes, lines, "--sentinel"), port, Map.of()));
    }
  }

  @Override
  public JsonObject config() {
    List<String> endpoints = sentinels.stream().map(Member::url).toList();
    return JsonObject.of("type", "sentinel", "masterName", NAME, "endpoints", endpoints);
  }

  @Override
  public List<Member> members() {
    return Stream.concat(holders.stream(), sentinels.stream()).toList();
  }

  @Override
  public List<Member> holders() {
    return holders;
  }

  @Override
  public List<Member> minorityWith(Member primary) {
    return List.of(primary, sentinels.get(0));
  }

  @Override
  public boolean isSettled() {
    return holders.stream()
        .anyMatch(
            primary ->
                replicaOf(primary).follows(primary)
                    && sentinels.stream().allMatch(sentinel -> watches(sentinel, primary)));
  }

  private static boolean watches(Member sentinel, Member primary) {
    String healthy = "status=ok,address=%s:%d,slaves=1,sentinels=3";
    return sentinel
            .server()
            .info("master0")
            .endsWith(healthy.formatted(Ports.LOOPBACK, primary.publicPort()))
        && sentinel.server().text("SENTINEL", "REPLICAS", NAME).contains("flags\nslave\n");
  }

  private static Member holder(Processes processes, ProxyNetwork network) {
    int port = Ports.free();
    List<String> lines = List.of("replica-announce-port " + port, "repl-diskless-sync-delay 0");
    return new Member(network, new RedisServer(processes, lines), port, Map.of());
  }
}
