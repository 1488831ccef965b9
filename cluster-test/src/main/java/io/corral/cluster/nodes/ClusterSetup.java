package io.corral.cluster.nodes;

import io.corral.cluster.redis.RedisKind;
import io.vertx.core.json.JsonObject;

/** A kind of Redis and a transport, with the options of the nodes and of their cache. */
public record ClusterSetup(
    RedisKind topology, TransportKind transport, JsonObject corral, JsonObject cache) {

  /** A cluster with Corral's defaults, and a ttl that outlasts any run. */
  public static ClusterSetup on(RedisKind topology) {
    return new ClusterSetup(
        topology,
        TransportKind.BUS,
        JsonObject.of("namespace", Cluster.NAMESPACE),
        JsonObject.of("ttl", "1d"));
  }

  public ClusterSetup over(TransportKind other) {
    return new ClusterSetup(topology, other, corral, cache);
  }

  public boolean isClustered() {
    return transport == TransportKind.BUS;
  }

  public ClusterSetup with(String option, Object value) {
    return new ClusterSetup(topology, transport, corral.copy().put(option, value), cache);
  }

  public boolean neverRides() {
    return !isClustered() || "0ms".equals(corral.getString("rideThrough"));
  }

  public ClusterSetup withCache(String option, Object value) {
    return new ClusterSetup(topology, transport, corral, cache.copy().put(option, value));
  }
}
