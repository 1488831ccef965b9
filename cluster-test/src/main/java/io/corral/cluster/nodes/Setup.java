package io.corral.cluster.nodes;

import io.corral.cluster.redis.Topology;
import io.vertx.core.json.JsonObject;

/** A kind of Redis and a transport, with the options of the nodes and of their cache. */
public record Setup(Topology topology, Transport transport, JsonObject corral, JsonObject cache) {

  /** A cluster with Corral's defaults, and a ttl that outlasts any run. */
  public static Setup on(Topology topology) {
    return new Setup(
        topology,
        Transport.BUS,
        JsonObject.of("namespace", Cluster.NAMESPACE),
        JsonObject.of("ttl", "1d"));
  }

  public Setup over(Transport other) {
    return new Setup(topology, other, corral, cache);
  }

  public boolean isClustered() {
    return transport == Transport.BUS;
  }

  public Setup with(String option, Object value) {
    return new Setup(topology, transport, corral.copy().put(option, value), cache);
  }

  public boolean neverRides() {
    return !isClustered() || "0ms".equals(corral.getString("rideThrough"));
  }

  public Setup withCache(String option, Object value) {
    return new Setup(topology, transport, corral, cache.copy().put(option, value));
  }
}
