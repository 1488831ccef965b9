package io.corral.spring;

import io.corral.Corral;
import io.corral.impl.findings.ClusterStatus;
import io.vertx.core.json.JsonObject;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;

/**
 * Down only if Redis lacks something that Corral needs. Reads go on while Redis is away, so that
 * must not take every instance out of service; the details tell of it.
 */
final class CorralHealthIndicator extends AbstractHealthIndicator {
  private final Corral corral;

  CorralHealthIndicator(Corral corral) {
    this.corral = corral;
  }

  @Override
  protected void doHealthCheck(Health.Builder health) {
    JsonObject status = Waits.result(corral.status());
    ClusterStatus cluster = new ClusterStatus(status);
    var verdict = io.corral.impl.findings.Health.of(cluster, 1);
    (status.containsKey("redisRefusal") ? health.down() : health.up())
        .withDetail("nodes", cluster.nodes().size())
        .withDetail("leased", status.getJsonObject("lease").getBoolean("held"))
        .withDetail("problems", verdict.problems())
        .withDetail("notes", verdict.notes());
  }
}
