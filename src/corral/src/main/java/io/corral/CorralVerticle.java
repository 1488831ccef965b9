package io.corral;

import io.corral.impl.wiring.Factory;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import org.jspecify.annotations.Nullable;

/**
 * A Corral node as a verticle. Its config is the JSON of {@link CorralOptions}:
 *
 * <pre>{@code
 * {"namespace": "shop", "redis": "redis://127.0.0.1:6379",
 *  "caches": {"product": {"ttl": "5m", "loader": {"address": "catalog.load"}}}}
 * }</pre>
 *
 * <p>All instances in one Vert.x share a node, which stops when the last is undeployed.
 */
public final class CorralVerticle extends VerticleBase {
  private final @Nullable CorralOptions options;

  /** A node that reads its options from the deployment's config. */
  public CorralVerticle() {
    this.options = null;
  }

  /** A node with these options, whatever the deployment's config. */
  public CorralVerticle(CorralOptions options) {
    this.options = new CorralOptions(options);
  }

  @Override
  public Future<?> start() {
    return Factory.startVerticle(vertx, options != null ? options : new CorralOptions(config()));
  }

  @Override
  public Future<?> stop() {
    return Factory.stopVerticle(context);
  }
}
