package io.corral.impl.purge;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Stamp;
import io.vertx.core.Future;

/** For each edge, who purges it and how far in the log that has come. */
public interface Cursors {
  /** Those of a node that runs without Redis. */
  Cursors ALONE = (edge, node, lease, done) -> succeededFuture(new Claimed(lease > 0, done));

  /**
   * Takes or renews the lease on purging an edge, unless another node has it.
   *
   * @param lease 0 to give up a lease, and take none
   * @param done replaces the cursor if the node has the lease, unless it is {@link Stamp#NONE}
   */
  Future<Claimed> claim(String edge, long node, long lease, Stamp done);

  /**
   * The reply.
   *
   * @param done every record up to this has had all its purges
   */
  record Claimed(boolean held, Stamp done) {}
}
