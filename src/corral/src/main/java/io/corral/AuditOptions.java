package io.corral;

import io.corral.impl.config.Durations;
import io.corral.impl.config.Fields;
import io.vertx.core.json.JsonObject;
import java.time.Duration;

/**
 * How a node audits a cache: it loads keys again that it has just served, and compares. A
 * difference that no invalidation explains is counted, listed in the status, and invalidated.
 * Setters refuse a senseless value with an {@link IllegalArgumentException} that names the option.
 */
public final class AuditOptions {
  private double perSecond = 1;
  private Duration grace = Duration.ofSeconds(10);

  /** The defaults. */
  public AuditOptions() {}

  /** A copy. */
  public AuditOptions(AuditOptions other) {
    perSecond = other.perSecond;
    grace = other.grace;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public AuditOptions(JsonObject json) {
    Fields.of(json)
        .number("perSecond", this::setPerSecond)
        .duration("grace", this::setGrace)
        .refuseOthers();
  }

  /**
   * The most loads a second that the audit makes on each node. With 0.1, it makes one in ten
   * seconds. The default is 1.
   */
  public AuditOptions setPerSecond(double loads) {
    if (!(loads >= 0.0001 && loads <= 1000)) {
      throw new IllegalArgumentException(
          "perSecond is " + loads + "; it must be from 0.0001 to 1000, or leave audit out");
    }
    this.perSecond = loads;
    return this;
  }

  public double getPerSecond() {
    return perSecond;
  }

  /**
   * How long an invalidation may take to follow its commit. A difference counts only if none has
   * come by then. The default is 10s, and the cache's {@code replicaLag} or twice a change stream's
   * {@code maxLag} counts if it is longer.
   */
  public AuditOptions setGrace(Duration grace) {
    this.grace = Durations.positive("grace", grace);
    return this;
  }

  public Duration getGrace() {
    return grace;
  }

  /** These options, defaults included. */
  public JsonObject toJson() {
    return JsonObject.of("perSecond", perSecond, "grace", Durations.format(grace));
  }
}
