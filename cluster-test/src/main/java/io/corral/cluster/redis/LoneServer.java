package io.corral.cluster.redis;

import io.corral.cluster.net.ProxyNetwork;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;

/** Standalone Redis, behind one address that can move to another server, as a managed one is. */
public final class LoneServer implements Fleet {
  private final ProxyNetwork network;
  private volatile Member only;

  LoneServer(Processes processes, ProxyNetwork network) {
    this.network = network;
    only = new Member(network, new RedisServer(processes), Ports.free(), Map.of());
  }

  /**
   * Moves the address. The old server keeps its connections, and gets the new ones of the {@code
   * laggards} until the network is healed.
   */
  public void moveTo(RedisServer heir, Child... laggards) {
    only = new Member(network, heir, only.publicPort(), Map.of(), laggards);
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
