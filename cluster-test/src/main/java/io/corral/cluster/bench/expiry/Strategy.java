package io.corral.cluster.bench.expiry;

/** What stands between the traffic and the origin. */
enum Strategy {
  NO_CACHE("No cache"),
  PLAIN_TTL("Plain ttl"),
  CORRAL("Corral");

  private final String label;

  Strategy(String label) {
    this.label = label;
  }

  String label() {
    return label;
  }
}
