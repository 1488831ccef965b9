package io.corral.changes;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.Corral;
import io.corral.spi.RunningNode;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.shareddata.LocalMap;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Invalidates what PostgreSQL's committed changes concern, whoever made them. Deploy it on any
 * number of nodes: one reads the replication slot, and another takes over if that one fails. Its
 * config is the JSON of {@link ChangeOptions}:
 *
 * <pre>{@code
 * {"url": "postgresql://corral@127.0.0.1:5432/shop", "password": "...",
 *  "tables": {"products": {"caches": ["product"], "by": ["category_id"]}}}
 * }</pre>
 *
 * <p>Deploy it once this Vert.x instance's Corral node has started. The deployment succeeds while
 * PostgreSQL or Redis is down. It fails for what waiting cannot mend, such as a wrong password, a
 * missing right, or a table that cannot be followed, and its message then has the SQL to run.
 */
public final class ChangeStream extends VerticleBase {
  private final @Nullable ChangeOptions options;
  private @Nullable SlotCandidate candidate;

  /** A stream that reads its options from the deployment's config. */
  public ChangeStream() {
    this.options = null;
  }

  /** A stream with these options, whatever the deployment's config. */
  public ChangeStream(ChangeOptions options) {
    this.options = new ChangeOptions(options);
  }

  /**
   * Drops the slot and the publication of a stream that no node runs any more, so that PostgreSQL
   * keeps no WAL for it. It blocks. Afterwards, call {@link RunningNode#forgetSource} with {@link
   * ChangeOptions#slotIn the slot's name}, or values go on expiring after {@code maxLag}.
   *
   * @return whether there was a slot
   * @throws SQLException if a node is reading it, or PostgreSQL cannot be used
   */
  public static boolean removeSlot(ChangeOptions options, String namespace) throws SQLException {
    try (JdbcLink link = JdbcLink.forQueries(options.check())) {
      String name = options.slotIn(namespace);
      boolean existed = new ReplicationSlot(link, name).remove();
      new Publication(link, name).remove();
      return existed;
    }
  }

  @Override
  public Future<?> start() {
    ChangeOptions checked = (options != null ? options : new ChangeOptions(config())).check();
    Corral corral = Corral.of(vertx);
    String slot = checked.slotIn(RunningNode.of(corral).namespace());
    String running = deployments().putIfAbsent(slot, deploymentID());
    if (running != null) {
      // One instance does the work of all.
      return running.equals(deploymentID())
          ? succeededFuture()
          : failedFuture(
              "this node runs the change stream "
                  + slot
                  + " already; give another one another slot");
    }
    candidate = new SlotCandidate(corral, checked);
    return Future.fromCompletionStage(candidate.start(), context)
        .recover(unfit -> stop().transform(ended -> failedFuture(unfit)));
  }

  @Override
  public Future<?> stop() {
    SlotCandidate own = candidate;
    return own == null
        ? succeededFuture()
        : Future.fromCompletionStage(own.stop(), context)
            .andThen(ended -> deployments().remove(own.name()));
  }

  private LocalMap<String, String> deployments() {
    return vertx.sharedData().getLocalMap(ChangeStream.class.getName());
  }
}
