package io.corral.cluster.demo;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.HttpOrigin;
import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** Reads from the nodes, and checks every answer against the origin. */
record CheckedReads(HttpOrigin origin, List<Endpoint> nodes) {

  /** An answer that agrees with the origin. */
  record Answer(Product product, Tier tier) {}

  /** Fails if the answer is not what the origin holds. No edit may run meanwhile. */
  Future<Answer> read(int node, String key) {
    return nodes
        .get(node)
        .get(Shop.pathOf(key))
        .map(
            reply -> {
              Product truth = origin.current(key);
              JsonObject expected = truth.toJson();
              if (!reply.body().equals(expected.toBuffer())) {
                throw new IllegalStateException(
                    "wrong answer: node %d gave %s, but the origin holds %s"
                        .formatted(node + 1, reply.body(), expected));
              }
              return new Answer(truth, Tier.ofCacheStatus(reply.headers().get("Cache-Status")));
            });
  }
}
