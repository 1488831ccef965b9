package io.corral.cluster.redis;

import io.corral.cluster.net.Network;
import io.corral.cluster.process.Ports;
import io.corral.cluster.process.Processes;
import io.corral.cluster.process.RedisServer;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;

/** Standalone Redis. */
final class LoneServer implements Fleet {
  private final Member only;

  LoneServer(Processes processes, Network network) {
    only = new Member(network, RedisServer.start(processes), Ports.free(), Map.of());
  }

  @Override
  public JsonObject config() {
    return JsonObject.of("endpoints", List.of(only.url()));
  }

  @Override
  public List<Member> members() {
    return List.of(only);
  }

  @Override
  public List<Member> holders() {
    return members();
  }

  @Override
  public boolean isSettled() {
    return only.isPrimary();
  }
}
