package io.corral.sim;

import io.corral.CacheOptions;
import io.corral.impl.audit.Auditing;
import io.corral.impl.audit.Auditor;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.metrics.CacheMetrics;

/** A node's audit. It hears of every served key, since real samples are not drawn from the seed. */
final class SimAudit {
  private final SimCluster cluster;
  private final SimNode node;
  private final Auditor auditor;
  private long alarms;

  SimAudit(SimCluster cluster, SimNode node, CacheOptions options, CacheMetrics metrics) {
    this.cluster = cluster;
    this.node = node;
    this.auditor =
        new Auditor(
            new Auditing(
                SimNode.CACHE,
                options.getAudit().getPerSecond(),
                options.getAudit().getGrace()::toNanos,
                node.cache().tiers(),
                node.cache().reader().newReloader(),
                node.loader(),
                metrics,
                this::invalidate));
  }

  void onServed(String key) {
    if (cluster.samples) {
      auditor.onServed(key, /* hit= */ true);
    }
  }

  Auditor auditor() {
    return auditor;
  }

  private void invalidate(String key) {
    if (node.count(CacheEvent.AUDIT_DIFFERS) > alarms) {
      alarms++;
      cluster.onDiffers.accept(node, key);
    }
    node.invalidate(key);
  }
}
