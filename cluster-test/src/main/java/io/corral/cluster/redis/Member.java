package io.corral.cluster.redis;

import io.corral.cluster.net.ProxyNetwork;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import java.util.Map;

/** A Redis server that all others reach through proxies. Its own {@link #server} bypasses them. */
public final class Member {
  private final ProxyNetwork network;
  private final RedisServer server;
  private final int publicPort;
  private final Map<Integer, Integer> otherPorts;

  /**
   * Puts the server behind its proxies.
   *
   * @param otherPorts any more public ports, each with the server's own
   * @param laggards those who still reach the server that had {@code publicPort} before
   */
  Member(
      ProxyNetwork network,
      RedisServer server,
      int publicPort,
      Map<Integer, Integer> otherPorts,
      Child... laggards) {
    this.network = network;
    this.server = server;
    this.publicPort = publicPort;
    this.otherPorts = otherPorts;
    expose(laggards);
  }

  public RedisServer server() {
    return server;
  }

  public Child process() {
    return server.process();
  }

  public boolean isPrimary() {
    return process().isAlive() && server.info("role").equals("master");
  }

  public void restart() {
    server.start();
    expose();
  }

  int publicPort() {
    return publicPort;
  }

  String url() {
    return "redis://" + Ports.LOOPBACK + ":" + publicPort;
  }

  boolean follows(Member primary) {
    return server.info("master_port").equals("" + primary.publicPort)
        && server.info("master_link_status").equals("up");
  }

  private void expose(Child... laggards) {
    network.expose(process(), publicPort, server.port(), laggards);
    otherPorts.forEach((outer, inner) -> network.expose(process(), outer, inner));
  }
}
