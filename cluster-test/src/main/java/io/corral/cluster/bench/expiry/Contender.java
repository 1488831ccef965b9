package io.corral.cluster.bench.expiry;

/** What stands between the traffic and the origin. */
enum Contender {
  NO_CACHE("No cache"),
  PLAIN_TTL("Plain ttl"),
  CORRAL("Corral");

  private final String label;

  Contender(String label) {
    this.label = label;
  }

  String label() {
    return label;
  }
}
