package io.corral.cluster.nodes;

/** How the nodes talk to each other. A JVM keeps the one that it was started with. */
public enum TransportKind {
  /** The event bus of a Vert.x that Hazelcast clusters. */
  BUS,
  /** Redis's pub/sub, which a node uses on a plain {@code Vertx.vertx()}. */
  REDIS
}
