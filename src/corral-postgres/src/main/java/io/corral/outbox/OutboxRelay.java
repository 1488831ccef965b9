package io.corral.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Corral;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import org.jspecify.annotations.Nullable;

/**
 * Turns the committed rows of {@code corral_outbox} into invalidations, and deletes each once no
 * node can serve the old value. Any number may run at once. Its config is the JSON of {@link
 * OutboxOptions}:
 *
 * <pre>{@code
 * {"url": "postgresql://corral@127.0.0.1:5432/shop", "password": "..."}
 * }</pre>
 *
 * <p>Deploy it once this Vert.x instance's Corral node has started, and undeploy it before that
 * node stops. The deployment succeeds while PostgreSQL or Redis is down. It fails for what waiting
 * cannot mend, such as a wrong password, a certificate that is not trusted, a missing table, or the
 * outbox of another namespace.
 */
public final class OutboxRelay extends VerticleBase {
  private final @Nullable OutboxOptions options;
  private @Nullable PostgresOutbox outbox;

  /** A relay that reads its options from the deployment's config. */
  public OutboxRelay() {
    this.options = null;
  }

  /** A relay with these options, whatever the deployment's config. */
  public OutboxRelay(OutboxOptions options) {
    this.options = new OutboxOptions(options);
  }

  @Override
  public Future<?> start() {
    OutboxOptions checked = (options != null ? options : new OutboxOptions(config())).check();
    outbox = new PostgresOutbox(context, Corral.of(vertx), checked);
    return outbox.start();
  }

  @Override
  public Future<?> stop() {
    return outbox == null ? succeededFuture() : outbox.stop();
  }
}
